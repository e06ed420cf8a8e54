//! Copies out the four fonts that a paper uses, so that the program does not carry the 8 MB of Typst's others.

use std::path::PathBuf;

/// Each font's place in Typst's list, which has no names. A test checks that each is the font that it should be.
const FONTS: [(&str, usize); 4] = [("regular", 0), ("bold", 1), ("italic", 2), ("code", 16)];

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo names the folder"));
    for (name, place) in FONTS {
        std::fs::write(folder.join(name), typst_assets::fonts().nth(place).expect("Typst ships this font"))?;
    }
    Ok(())
}
