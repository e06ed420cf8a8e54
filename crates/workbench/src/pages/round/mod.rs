//! Budget rounds.

pub fn routes() -> Vec<crate::access::Route> {
    Vec::new()
}
