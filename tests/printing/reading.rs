//! The words of a paper in each format.

use regex::Regex;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const ENDINGS: [&str; 4] = ["html", "md", "pdf", "docx"];

/// What a reader sees, with one space between words.
pub fn words(file: &Path) -> String {
    let text = || fs_err::read_to_string(file).unwrap();
    let words = match file.extension().unwrap().to_str().unwrap() {
        "html" => unescaped(&replace(&replace(&text(), r"(?s)<head>.*</head>", ""), "<[^>]*>", "")),
        "md" => replace(&text(), r"\\(.)", "$1"),
        "pdf" => tool(Command::new("pdftotext").arg("-raw").arg(file).arg("-")),
        _ => {
            let spaced = replace(&part(file, "word/document.xml"), "</w:p>|<w:br/>|<w:tab/>", " ");
            unescaped(&replace(&spaced, "<[^>]*>", ""))
        }
    };
    words.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The words, and all that a program could find: properties, bookmarks, tags and the pictures' alternatives.
pub fn everything(file: &Path) -> String {
    let hidden = match file.extension().unwrap().to_str().unwrap() {
        "pdf" => [
            tool(Command::new("pdfinfo").arg(file)),
            tool(Command::new("pdfinfo").arg("-meta").arg(file)),
            tool(Command::new("pdftohtml").args(["-xml", "-i", "-stdout"]).arg(file)),
            strings_of_pdf(&fs_err::read(file).unwrap()),
        ]
        .concat(),
        "docx" => {
            let names: Vec<String> = open(file).file_names().map(|name| name.unwrap().into()).collect();
            names.iter().filter(|name| !name.ends_with(".png")).map(|name| part(file, name)).collect()
        }
        _ => fs_err::read_to_string(file).unwrap(),
    };
    words(file) + &unescaped(&hidden)
}

/// The words on each page of a PDF.
pub fn pages(pdf: &Path) -> Vec<String> {
    tool(Command::new("pdftotext").arg("-raw").arg(pdf).arg("-")).split_terminator('\u{c}').map(String::from).collect()
}

pub fn part(docx: &Path, name: &str) -> String {
    let mut text = String::new();
    open(docx).by_name(name).unwrap().read_to_string(&mut text).unwrap();
    text
}

/// Has LibreOffice lay each Word file out, as a PDF of the same name in `folder`.
pub fn lay_out(files: &[PathBuf], folder: &Path) {
    let profile = format!("-env:UserInstallation=file://{}", folder.join("profile").display());
    tool(
        Command::new("soffice")
            .args([&profile, "--headless", "--convert-to", "pdf", "--outdir"])
            .arg(folder)
            .args(files),
    );
}

pub fn tool(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

pub fn replace(text: &str, pattern: &str, with: &str) -> String {
    Regex::new(pattern).unwrap().replace_all(text, with).into()
}

/// Outside its pages, a PDF holds ASCII text as it is, and other text as UTF-16 in hexadecimal.
fn strings_of_pdf(bytes: &[u8]) -> String {
    let raw = String::from_utf8_lossy(bytes);
    let unit = |digits: &[u8]| u16::from_str_radix(std::str::from_utf8(digits).unwrap(), 16).unwrap();
    let decode =
        |found: regex::Captures| String::from_utf16_lossy(&found[1].as_bytes().chunks(4).map(unit).collect::<Vec<_>>());
    Regex::new("<FEFF([0-9A-F]+)>").unwrap().captures_iter(&raw).map(decode).collect::<String>() + &raw
}

fn open(docx: &Path) -> zip::ZipArchive<fs_err::File> {
    zip::ZipArchive::new(fs_err::File::open(docx).unwrap()).unwrap()
}

fn unescaped(text: &str) -> String {
    let entities = [("&#x27;", "'"), ("&#x2f;", "/"), ("&quot;", "\""), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];
    entities.into_iter().fold(text.into(), |text, (entity, c)| text.replace(entity, c))
}
