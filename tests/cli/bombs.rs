//! Small files that unpack to far more than the cap on memory.

use crate::common::{Outcome, Sandbox};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use std::io::{Cursor, Write};

const UNPACKED_BYTES: usize = 12 << 20;

fn refusal(name: &str, bytes: &[u8]) -> String {
    let sandbox = Sandbox::new();
    sandbox.ok("new case");
    sandbox.write(name, bytes);
    let outcome = Outcome::of(sandbox.command(&format!("ledger extract case {name}")).env("KRITERION_READ_MIB", "4"));
    assert_eq!(outcome.code, Some(1), "{outcome:?}");
    outcome.stderr
}

fn packed(bytes: &[u8]) -> Vec<u8> {
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

#[test]
fn a_pdf_stream_with_two_filters_stops_at_the_cap() {
    let stream = packed(&packed(&vec![b' '; UNPACKED_BYTES]));
    let head = format!(
        "%PDF-1.4\n1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj\n\
         2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj\n\
         3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R >> endobj\n\
         4 0 obj << /Length {} /Filter [/Fl /Fl] >>\nstream\n",
        stream.len()
    );
    let file = [head.as_bytes(), &stream, b"\nendstream endobj\ntrailer << /Root 1 0 R >>\n%%EOF\n"].concat();
    let error = refusal("bomb.pdf", &file);
    assert!(error.contains("bomb.pdf: reading it takes more than the limit of 4 MiB of memory"), "{error}");
    assert!(error.contains("KRITERION_READ_MIB"), "{error}");
}

#[test]
fn a_zip_stops_at_the_cap_whatever_size_it_declares() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("word/document.xml", zip::write::SimpleFileOptions::default().compression_level(Some(1))).unwrap();
    zip.write_all(&vec![b' '; UNPACKED_BYTES]).unwrap();
    let mut file = zip.finish().unwrap().into_inner();
    let error = refusal("bomb.docx", &file);
    assert!(error.contains("bomb.docx: reading it takes more than the limit of 4 MiB"), "{error}");

    let listing = file.windows(4).rposition(|part| part == b"PK\x01\x02").unwrap();
    for size in [22, listing + 24] {
        file[size..size + 4].copy_from_slice(&100u32.to_le_bytes());
    }
    let error = refusal("bomb.docx", &file);
    assert!(error.contains("bomb.docx: the file is broken") || error.contains("limit of 4 MiB"), "{error}");
}
