//! The built-in fonts, and whichever of the machine's are needed for the characters that those lack.

use resvg::usvg::fontdb::{Database, FaceInfo, Source, Style, Weight};
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};
use typst::foundations::Bytes;
use typst::text::{Font, is_default_ignorable};

pub const TEXT_FAMILY: &str = "Libertinus Serif";

/// Regular, bold and italic text, and then code.
static BUILT_IN: LazyLock<[Font; 4]> = LazyLock::new(|| {
    let files: [&'static [u8]; 4] = [
        include_bytes!(concat!(env!("OUT_DIR"), "/regular")),
        include_bytes!(concat!(env!("OUT_DIR"), "/bold")),
        include_bytes!(concat!(env!("OUT_DIR"), "/italic")),
        include_bytes!(concat!(env!("OUT_DIR"), "/code")),
    ];
    files.map(|file| Font::new(Bytes::new(file), 0).expect("the built-in fonts are sound"))
});

pub struct Fonts {
    /// In the order in which they are tried for a character.
    pub faces: Vec<Font>,
    /// What none of them has.
    pub missing: Vec<char>,
}

impl Fonts {
    pub fn covering(characters: &BTreeSet<char>) -> Self {
        let [regular, bold, italic, code] = BUILT_IN.clone();
        let lacks = |font: &Font, c: &char| !font.info().coverage.contains(*c as u32);
        let is_drawn = |c: &char| !c.is_whitespace() && !is_default_ignorable(*c);
        let mut missing: Vec<char> = characters.iter().copied().filter(|c| is_drawn(c) && lacks(&regular, c)).collect();
        let mut faces = vec![regular, bold, italic];
        if !missing.is_empty() {
            faces.extend(installed_for(missing.clone()));
        }
        faces.push(code);
        missing.retain(|c| faces.iter().all(|font| lacks(font, c)));
        Self { faces, missing }
    }

    pub fn families(&self) -> Vec<&str> {
        let mut families: Vec<&str> = self.faces.iter().map(|font| font.info().family.as_str()).collect();
        families.dedup();
        families
    }

    /// The same fonts, for drawing a chart.
    pub fn database(&self) -> Arc<Database> {
        let mut database = Database::new();
        for font in &self.faces {
            database.load_font_source(Source::Binary(Arc::new(font.data().clone())));
        }
        database.set_serif_family(TEXT_FAMILY);
        Arc::new(database)
    }

    /// For a logo, which names fonts of its own.
    pub fn all_installed() -> Arc<Database> {
        let mut database = Self::covering(&BTreeSet::new()).database();
        Arc::make_mut(&mut database).load_system_fonts();
        Arc::make_mut(&mut database).set_serif_family(TEXT_FAMILY);
        database
    }
}

/// Takes the font that has most of what is still wanted, again and again, so that one script is set in one font.
fn installed_for(mut wanted: Vec<char>) -> Vec<Font> {
    let mut installed = Database::new();
    installed.load_system_fonts();
    let offer = |face: &FaceInfo| {
        let has = installed.with_face_data(face.id, |data, index| {
            let face = ttf_parser::Face::parse(data, index).ok()?;
            Some(wanted.iter().copied().filter(|c| face.glyph_index(*c).is_some()).collect::<BTreeSet<_>>())
        });
        has.flatten().filter(|has| !has.is_empty())
    };
    let mut offers: Vec<_> = installed.faces().filter_map(|face| Some((face, offer(face)?))).collect();
    let mut chosen = Vec::new();
    loop {
        let count = |has: &BTreeSet<char>| wanted.iter().filter(|c| has.contains(c)).count();
        offers.retain(|(_, has)| count(has) > 0);
        offers.sort_by_cached_key(|(face, has)| (count(has), Reverse(oddness(face))));
        let Some((face, has)) = offers.pop() else { return chosen };
        let font = installed.with_face_data(face.id, |data, index| Font::new(Bytes::new(data.to_vec()), index));
        // A font of last resort claims every character, and draws each as a box.
        if let Some(font) = font.flatten().filter(|font| !font.info().is_last_resort()) {
            wanted.retain(|c| !has.contains(c));
            chosen.push(font);
        }
    }
}

/// Lowest for a plain face. The name settles a tie, so that one machine always makes the same choice.
fn oddness(face: &FaceInfo) -> (bool, u16, bool, usize, String) {
    let name = face.post_script_name.clone();
    (face.style != Style::Normal, face.weight.0.abs_diff(Weight::NORMAL.0), face.monospaced, name.len(), name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_right_fonts_are_built_in() {
        let names = BUILT_IN.clone().map(|font| font.post_script_name().unwrap());
        assert_eq!(
            names,
            ["LibertinusSerif-Regular", "LibertinusSerif-Bold", "LibertinusSerif-Italic", "DejaVuSansMono"]
        );
    }

    #[test]
    fn european_scripts_and_money_need_no_other_font() {
        let fonts = Fonts::covering(&"−£$€¥₹ × ≥ … Łódź Ελλάδα Київ Việt\u{200b}\n".chars().collect());
        assert_eq!((fonts.faces.len(), fonts.missing), (BUILT_IN.len(), vec![]));
    }
}
