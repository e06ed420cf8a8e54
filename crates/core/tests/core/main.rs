//! Tests of the public face of the crate.

mod appraisal;
mod cases;
mod corrections;
mod editor;
mod effects;
mod examples;
mod linked;
mod loading;
mod measured;
mod properties;
mod quantities;
mod sponsor;
