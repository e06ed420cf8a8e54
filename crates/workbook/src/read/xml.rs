//! The elements of one XML part, each with its attributes and its text.

use crate::Refusal;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

pub struct Element<'a> {
    start: BytesStart<'a>,
    /// What stands between its tags, if no other element does.
    pub text: String,
}

pub enum Tag<'e, 'a> {
    Open(&'e Element<'a>),
    Close(&'e Element<'a>),
}

pub fn walk(xml: &str, mut visit: impl FnMut(&str, Tag<'_, '_>) -> Result<(), Refusal>) -> Result<(), Refusal> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut open: Vec<Element<'_>> = Vec::new();
    let mut escaped = String::new();
    loop {
        match reader.read_event().map_err(Refusal::unreadable)? {
            Event::Start(start) => {
                let element = Element { start, text: String::new() };
                visit(element.start.local_name().as_ref(), Tag::Open(&element))?;
                open.push(element);
                escaped.clear();
            }
            Event::Text(text) => escaped.push_str(&text),
            Event::GeneralRef(entity) => escaped.extend(["&", &*entity, ";"]),
            Event::End(end) => {
                if let Some(mut element) = open.pop() {
                    element.text = unescape(&escaped).map_err(Refusal::unreadable)?.into_owned();
                    visit(end.local_name().as_ref(), Tag::Close(&element))?;
                }
                escaped.clear();
            }
            Event::Eof if open.is_empty() => return Ok(()),
            Event::Eof => return Err(Refusal::unreadable("a part of it is cut short")),
            _ => {}
        }
    }
}

impl Element<'_> {
    /// By its name without a prefix.
    pub fn attribute(&self, name: &str) -> Option<String> {
        let mut attributes = self.start.attributes();
        let found = attributes.with_checks(false).flatten().find(|each| each.key.local_name().as_ref() == name)?;
        Some(found.normalized_value(XmlVersion::Explicit1_0).ok()?.into_owned())
    }

    pub fn number<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.attribute(name)?.parse().ok()
    }

    pub fn flag(&self, name: &str) -> bool {
        matches!(self.attribute(name).as_deref(), Some("1" | "true"))
    }
}
