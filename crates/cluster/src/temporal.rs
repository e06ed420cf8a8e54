//! The connection to a Temporal server.

use crate::block_on;
use kriterion_engine::{Error, Result};
use std::fmt::Display;
use std::time::Duration;
use temporalio_client::{Client, ClientOptions, Connection, ConnectionOptions};
use url::Url;

pub struct Temporal {
    pub(crate) client: Client,
    address: String,
}

/// Every worker listens here for workflows, and on a queue of its own for runs.
pub(crate) const SHARED_QUEUE: &str = "kriterion";

impl Temporal {
    /// `address` is `HOST:PORT`.
    pub fn connect(address: &str, namespace: &str) -> Result<Self> {
        let address = address.trim().trim_start_matches("http://").trim_end_matches('/');
        let url = Url::parse(&format!("http://{address}")).ok();
        let Some(url) = url.filter(|url| url.port().is_some() && url.path() == "/" && url.username().is_empty()) else {
            return Err(Error::new("the Temporal address is not HOST:PORT", "give one such as 127.0.0.1:7233"));
        };
        let options = ConnectionOptions::new(url).connect_timeout(Duration::from_secs(10)).build();
        let connection = block_on(Connection::connect(options)).map_err(|_| {
            let hint = "check the address, or start a server with `temporal server start-dev`";
            Error::new(format!("no Temporal server answers at {address}"), hint)
        })?;
        let client = Client::new(connection, ClientOptions::new(namespace).build());
        Ok(Self { client: client.map_err(|cause| failed(address, cause))?, address: address.into() })
    }

    pub(crate) fn error(&self, cause: impl Display) -> Error {
        failed(&self.address, cause)
    }
}

fn failed(address: &str, cause: impl Display) -> Error {
    let hint = "check the server and --namespace; nothing is lost, so repeat the command to go on";
    Error::new(format!("Temporal at {address}: {cause}"), hint)
}
