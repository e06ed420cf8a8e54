//! What `experiment --temporal` and `worker` share. Every build has the flags; only some can act on them.

#[cfg(feature = "temporal")]
mod live;

#[cfg(not(feature = "temporal"))]
pub use absent::{submit, work};
#[cfg(feature = "temporal")]
pub use live::{submit, work};

#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct Places {
    /// The HOST:PORT of the Temporal server that hands runs to workers; TEMPORAL_API_KEY gives a key and turns TLS on
    #[arg(long, value_name = "ADDRESS")]
    pub temporal: Option<String>,
    /// Where jobs and runs are shared: a folder, or s3://BUCKET/PREFIX
    #[arg(long, value_name = "PLACE", default_value = "store", requires = "temporal")]
    store: String,
    /// The Temporal namespace [default: TEMPORAL_NAMESPACE, or default]
    #[arg(long, value_name = "NAME", requires = "temporal")]
    namespace: Option<String>,
}

#[cfg(not(feature = "temporal"))]
mod absent {
    use super::Places;
    use crate::launch::ModelArgs;
    use kriterion_engine::driver::Budget;
    use kriterion_lab::experiment::{Experiment, Summary};
    use std::path::Path;

    pub fn submit(_: &Places, _: &Experiment, _: &Path, _: Budget) -> anyhow::Result<Summary> {
        Err(not_built())
    }

    pub fn work(_: &Places, _: &ModelArgs) -> anyhow::Result<()> {
        Err(not_built())
    }

    fn not_built() -> anyhow::Error {
        let hint = "build it with `cargo build --release --features temporal`; see docs/cluster.md";
        crate::terminal::fail("this Kriterion was built without Temporal", hint)
    }
}
