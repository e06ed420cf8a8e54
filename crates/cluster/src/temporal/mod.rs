//! The connection to a Temporal server.

mod target;
#[cfg(test)]
mod tests;

use crate::block_on;
use kriterion_engine::{Error, Result};
use std::fmt::Display;
use std::io::ErrorKind;
use std::time::Duration;
use target::{Target, Variables};
use temporalio_client::errors::ClientConnectError;
use temporalio_client::tonic::Code;
use temporalio_client::{Client, ClientOptions, Connection};

pub struct Temporal {
    pub(crate) client: Client,
    target: Target,
}

/// Every worker listens here for workflows, and on a queue of its own for runs.
pub(crate) const SHARED_QUEUE: &str = "kriterion";

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const CHECK_TLS: &str = "for a private authority set TEMPORAL_TLS_SERVER_CA_CERT_PATH, for a certificate in another name \
    TEMPORAL_TLS_SERVER_NAME, and for a server without TLS TEMPORAL_TLS=false";

impl Temporal {
    /// `address` is `HOST:PORT`. TLS, the key and the default namespace come from Temporal's own variables and profile.
    pub fn connect(address: &str, namespace: Option<&str>) -> Result<Self> {
        let text =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self::connect_with(address, namespace, text.collect())
    }

    pub fn namespace(&self) -> &str {
        &self.target.namespace
    }

    pub(crate) fn error(&self, cause: impl Display) -> Error {
        failed(&self.target, cause)
    }

    fn connect_with(address: &str, namespace: Option<&str>, variables: Variables) -> Result<Self> {
        let target = Target::resolve(address, namespace, variables)?;
        let connecting =
            async { tokio::time::timeout(CONNECT_TIMEOUT, Connection::connect(target.options.clone())).await };
        let connection =
            block_on(connecting).map_err(|_| absent(&target))?.map_err(|cause| explain(&target, &cause))?;
        let client = Client::new(connection, ClientOptions::new(target.namespace.clone()).build());
        Ok(Self { client: client.map_err(|cause| failed(&target, cause))?, target })
    }
}

fn explain(target: &Target, error: &ClientConnectError) -> Error {
    let causes = || std::iter::successors(Some(error as &dyn std::error::Error), |&error| error.source());
    let kind = causes().find_map(|cause| cause.downcast_ref::<std::io::Error>()).map(std::io::Error::kind);
    let (address, has_tls) = (&target.address, target.options.tls_options.is_some());
    let cause = target.scrub(match error {
        ClientConnectError::SystemInfoCallError(status) => status.message().into(),
        _ => causes().last().map(ToString::to_string).unwrap_or_default(),
    });
    match (error, kind) {
        (ClientConnectError::SystemInfoCallError(status), _)
            if [Code::Unauthenticated, Code::PermissionDenied].contains(&status.code()) =>
        {
            let hint = match target.options.api_key {
                Some(_) => "check TEMPORAL_API_KEY, and that it may use this --namespace",
                None => "set TEMPORAL_API_KEY, or TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH",
            };
            Error::new(format!("Temporal at {address} refuses access: {cause}"), hint)
        }
        (_, Some(ErrorKind::ConnectionRefused | ErrorKind::TimedOut)) => absent(target),
        (_, Some(ErrorKind::InvalidData | ErrorKind::UnexpectedEof)) if has_tls => {
            Error::new(format!("cannot make a TLS connection to Temporal at {address}: {cause}"), CHECK_TLS)
        }
        _ => {
            let hint = match has_tls {
                true => "check the address and the TEMPORAL_TLS variables; the server may want a client certificate",
                false => "check the address; if the server needs TLS, set TEMPORAL_API_KEY or TEMPORAL_TLS=true",
            };
            Error::new(format!("cannot connect to Temporal at {address}: {cause}"), hint)
        }
    }
}

fn absent(target: &Target) -> Error {
    let hint = "check the address, or start a server with `temporal server start-dev`";
    Error::new(format!("no Temporal server answers at {}", target.address), hint)
}

fn failed(target: &Target, cause: impl Display) -> Error {
    let hint = "check the server, --namespace and any key; nothing is lost, so repeat the command to go on";
    Error::new(format!("Temporal at {}: {}", target.address, target.scrub(cause.to_string())), hint)
}
