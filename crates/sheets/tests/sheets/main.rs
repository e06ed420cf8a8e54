//! Tests of the workbook and the imports, through the library.

mod common;
mod evidence;
mod export;
mod journal;
mod layouts;
mod libreoffice;
mod lines;
mod properties;
mod questions;
mod recalculate;
mod reconcile;
mod refusals;
mod shared;
mod workbooks;
