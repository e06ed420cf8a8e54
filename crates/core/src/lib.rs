//! Cases, economics, findings and records. Values in, values out: no files, clock, network or models.

pub mod actuals;
pub mod appraisal;
pub mod case;
pub mod chair;
pub mod corrections;
pub mod drift;
pub mod editor;
pub mod figures;
pub mod findings;
pub mod fingerprint;
pub mod formula;
pub mod load;
pub mod model;
pub mod money;
pub mod problem;
pub mod quantity;
pub mod records;
pub mod vocabulary;
