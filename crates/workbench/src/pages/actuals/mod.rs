//! Actuals against the plan.

pub fn routes() -> Vec<crate::access::Route> {
    Vec::new()
}
