//! A paper as a file: PDF, Word or one page of HTML.

use crate::access::Route;

pub fn routes() -> Vec<Route> {
    Vec::new()
}
