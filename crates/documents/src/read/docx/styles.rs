//! How a paragraph or a run looks, from its own properties and from the styles that it inherits (ECMA-376 §17.7).

use super::xml::Element;
use crate::block::Role;
use crate::read::blends_in;
use std::collections::HashMap;

/// The colour behind some text. `None` when it cannot be known, as in a text box.
pub type Ground = Option<[f32; 3]>;

pub struct Styles<'a> {
    by_id: HashMap<&'a str, &'a Element>,
    defaults: Option<&'a Element>,
    default_paragraph: Option<&'a str>,
}

/// The sources of one run's properties. Each list has the nearest style first.
pub struct Look<'a> {
    own: Option<&'a Element>,
    /// From the character style, the paragraph style and the table style.
    styled: [Vec<&'a Element>; 3],
    defaults: Option<&'a Element>,
}

impl<'a> Styles<'a> {
    pub fn new(part: &'a Element) -> Self {
        let styles = || part.children.iter().filter_map(|style| Some((style.attribute("styleId")?, style)));
        let is_default = |style: &Element| {
            style.attribute("type") == Some("paragraph") && matches!(style.attribute("default"), Some("1" | "true"))
        };
        Self {
            by_id: styles().collect(),
            defaults: part.at(&["docDefaults", "rPrDefault", "rPr"]),
            default_paragraph: styles().find(|(_, style)| is_default(style)).map(|(id, _)| id),
        }
    }

    /// A style, then those that it is based on. A loop among them is cut short.
    fn chain(&self, id: Option<&str>) -> Vec<&'a Element> {
        let find = |id: Option<&str>| self.by_id.get(id?).copied();
        std::iter::successors(find(id), |style| find(style.value(&["basedOn"]))).take(20).collect()
    }

    fn of_paragraph(&self, paragraph: &Element) -> Vec<&'a Element> {
        self.chain(paragraph.value(&["pPr", "pStyle"]).or(self.default_paragraph))
    }

    fn paragraph_property(&self, paragraph: &'a Element, path: &[&str]) -> Option<&'a Element> {
        [paragraph].into_iter().chain(self.of_paragraph(paragraph)).find_map(|each| each.child("pPr")?.at(path))
    }

    pub fn role(&self, paragraph: &'a Element) -> Role {
        let number = |path: &[&str]| self.paragraph_property(paragraph, path)?.value(&[])?.parse::<usize>().ok();
        let id = paragraph.value(&["pPr", "pStyle"]).unwrap_or_default();
        let name = self.by_id.get(id).and_then(|style| style.value(&["name"])).unwrap_or(id).to_lowercase();
        let rank = name.chars().last().and_then(|last| last.to_digit(10)).map_or(1, |rank| rank as usize);
        let is_listed = number(&["numPr", "numId"]).is_some_and(|list| list > 0);
        match number(&["outlineLvl"]) {
            _ if name == "title" => Role::Heading { level: 0 },
            Some(level @ 0..9) => Role::Heading { level: level + 1 },
            _ if name.starts_with("heading") => Role::Heading { level: rank },
            // A paragraph in a list with no bullet of its own stands under the item before it.
            _ if is_listed || name.starts_with("list") => {
                let level = number(&["numPr", "ilvl"]).unwrap_or(0).min(9).max(rank.saturating_sub(1));
                Role::Item { depth: 2 * level + usize::from(!is_listed && !name.contains("bullet")) }
            }
            _ => Role::Prose,
        }
    }

    pub fn paragraph_ground(&self, paragraph: &'a Element, behind: Ground) -> Ground {
        shaded(self.paragraph_property(paragraph, &["shd"]), behind)
    }

    /// A table's style may shade some of its cells, such as the headers.
    pub fn table_ground(&self, table: &Element, behind: Ground) -> Ground {
        let styles = self.chain(table.value(&["tblPr", "tblStyle"]));
        let is_shaded = styles.iter().any(|style| !style.nearest("shd").is_empty());
        shaded(table.at(&["tblPr", "shd"]), behind).filter(|_| !is_shaded)
    }

    pub fn look(&self, run: &'a Element, paragraph: &Element, table_style: Option<&str>) -> Look<'a> {
        let own = run.children.iter().rfind(|child| child.name == "rPr");
        let character_style = own.and_then(|own| own.value(&["rStyle"]));
        let chains = [self.chain(character_style), self.of_paragraph(paragraph), self.chain(table_style)];
        let styled = chains.map(|chain| chain.into_iter().filter_map(|style| style.child("rPr")).collect());
        Look { own, styled, defaults: self.defaults }
    }
}

impl<'a> Look<'a> {
    fn property(&self, name: &str) -> Option<&'a Element> {
        let mut sources = self.own.iter().chain(self.styled.iter().flatten()).chain(&self.defaults);
        sources.find_map(|source| source.child(name))
    }

    fn number(&self, name: &str) -> Option<f64> {
        self.property(name)?.value(&[])?.parse().ok()
    }

    /// The run's own setting stands. Otherwise each kind of style that sets a switch turns it over.
    fn toggle(&self, name: &str) -> bool {
        let set_by = |sources: &[&Element]| sources.iter().find_map(|source| source.child(name)).map(Element::is_on);
        let turns = self.styled.iter().filter(|chain| set_by(chain) == Some(true)).count();
        set_by(self.own.as_slice()).unwrap_or(turns % 2 == 1 || set_by(self.defaults.as_slice()) == Some(true))
    }

    pub fn is_bold(&self) -> bool {
        self.toggle("b")
    }

    /// Hidden, struck out, too small to read, or the colour of what is behind it.
    pub fn is_unseen(&self, behind: Ground) -> bool {
        let ground = match self.property("highlight").and_then(|highlight| highlight.value(&[])) {
            Some("white") => Some([1.0; 3]),
            Some("black") => Some([0.0; 3]),
            Some("none") | None => shaded(self.property("shd"), behind),
            Some(_) => None,
        };
        let ink = self.property("color").and_then(|ink| colour(ink.value(&[])?));
        self.toggle("vanish")
            || self.toggle("strike")
            || self.property("dstrike").is_some_and(Element::is_on)
            || self.number("sz").is_some_and(|half_points| half_points <= 4.0)
            || ink.zip(ground).is_some_and(|(ink, ground)| blends_in(ink, ground))
    }

    pub fn is_raised(&self) -> bool {
        self.is_aligned("superscript") || self.number("position").is_some_and(|rise| rise > 3.0)
    }

    pub fn is_lowered(&self) -> bool {
        self.is_aligned("subscript")
    }

    fn is_aligned(&self, how: &str) -> bool {
        self.property("vertAlign").and_then(|align| align.value(&[])) == Some(how)
    }

    pub fn font(&self) -> &'a str {
        self.property("rFonts")
            .and_then(|fonts| fonts.attribute("ascii").or(fonts.attribute("hAnsi")))
            .unwrap_or_default()
    }
}

/// What is behind text once some shading is laid over `behind`.
pub fn shaded(shading: Option<&Element>, behind: Ground) -> Ground {
    match shading.map(|shading| (shading.attribute("val"), shading.attribute("fill"))) {
        None | Some((Some("nil"), _)) => behind,
        Some((Some("clear") | None, fill)) => fill.and_then(colour).or(behind),
        Some(_) => None,
    }
}

/// From `RRGGBB`. The colour `auto` always contrasts.
pub fn colour(hex: &str) -> Option<[f32; 3]> {
    let [_, red, green, blue] = u32::from_str_radix(hex, 16).ok()?.to_be_bytes();
    Some([red, green, blue].map(|part| f32::from(part) / 255.0))
}
