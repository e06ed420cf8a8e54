mod accepting;
mod common;
mod docx;
mod formats;
mod pdf;
mod proposing;
mod written;
