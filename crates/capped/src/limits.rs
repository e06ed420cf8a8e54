//! The caps, and the environment variables that change them.

use crate::Stopped;
use std::num::NonZeroU32;

pub const MEMORY_VARIABLE: &str = "KRITERION_READ_MIB";
pub const TIME_VARIABLE: &str = "KRITERION_READ_SECONDS";

#[derive(Clone, Copy)]
pub struct Limits {
    pub mib: u32,
    pub seconds: u32,
}

impl Limits {
    pub fn from_environment() -> Result<Self, Stopped> {
        Ok(Self { mib: setting(MEMORY_VARIABLE, 1024)?, seconds: setting(TIME_VARIABLE, 60)? })
    }
}

fn setting(variable: &str, default: u32) -> Result<u32, Stopped> {
    let Some(value) = std::env::var_os(variable).filter(|value| !value.is_empty()) else { return Ok(default) };
    let number = value.to_string_lossy().trim().parse().map(NonZeroU32::get);
    number.map_err(|_| Stopped::NotStarted(format!("{variable} is {value:?}, which is not a whole number above 0")))
}
