//! A part of a Word document as a tree. Prefixes are dropped from names.

use super::unreadable;
use kriterion_engine::Result;
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;

const MAX_DEPTH: usize = 500;

#[derive(Default)]
pub struct Element {
    pub name: String,
    pub text: String,
    pub children: Vec<Element>,
    attributes: Vec<(String, String)>,
}

impl Element {
    pub fn parse(xml: &str) -> Result<Self> {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let (mut above, mut current) = (Vec::new(), Self::default());
        loop {
            match reader.read_event().map_err(unreadable)? {
                Event::Start(_) if above.len() == MAX_DEPTH => {
                    return Err(unreadable("its parts are nested too deeply"));
                }
                Event::Start(tag) => {
                    let attributes = tag.attributes().flatten();
                    let attributes =
                        attributes.map(|each| (each.key.local_name().into_inner().into(), each.value.into_owned()));
                    let name = tag.local_name().into_inner().into();
                    above.push(std::mem::replace(
                        &mut current,
                        Self { name, attributes: attributes.collect(), ..Self::default() },
                    ));
                }
                Event::End(_) => {
                    let child = std::mem::replace(&mut current, above.pop().unwrap_or_default());
                    current.children.push(child);
                }
                Event::Text(text) => current.text += &text,
                Event::CData(text) => current.text += &text,
                Event::GeneralRef(name) => current.text += &unescape(&format!("&{};", &*name)).map_err(unreadable)?,
                Event::Eof if above.is_empty() => return Ok(current.children.pop().unwrap_or_default()),
                Event::Eof => return Err(unreadable("its text is cut short")),
                _ => {}
            }
        }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn at(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |element, name| element.child(name))
    }

    /// The `val` of the element at the end of a path.
    pub fn value(&self, path: &[&str]) -> Option<&str> {
        self.at(path)?.attribute("val")
    }

    /// A switch is on when it is there, unless it says otherwise.
    pub fn is_on(&self) -> bool {
        !matches!(self.attribute("val"), Some("0" | "false" | "off"))
    }

    /// The nearest elements of a name beneath this one, through any wrappers.
    pub fn nearest(&self, name: &str) -> Vec<&Self> {
        self.children
            .iter()
            .flat_map(|child| if child.name == name { vec![child] } else { child.nearest(name) })
            .collect()
    }
}
