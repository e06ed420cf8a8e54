//! Which server to connect to and how: the flags, laid over Temporal's own variables and profile.

use kriterion_engine::{Error, Result};
use kriterion_models::is_loopback;
use std::collections::HashMap;
use std::time::Duration;
use temporalio_client::{ConnectionOptions, RetryOptions};
use temporalio_common::envconfig::{
    ClientConfigProfile, ConfigError, DataSource, LoadClientConfigProfileOptions, load_client_config_profile,
};
use url::Host;

/// It holds the key, so it must not be `Debug`.
pub struct Target {
    /// `HOST:PORT`.
    pub address: String,
    pub namespace: String,
    pub options: ConnectionOptions,
}

pub type Variables = HashMap<String, String>;

/// How long a request is repeated while the server is away or throttling. The SDK would give up after ten seconds.
const PATIENCE: Duration = Duration::from_secs(60);
const CHECK_SETTINGS: &str = "check the TEMPORAL_ variables and temporal.toml";

impl Target {
    pub fn resolve(given: &str, namespace: Option<&str>, mut variables: Variables) -> Result<Self> {
        let (scheme, address) = split(given)
            .ok_or_else(|| Error::new("the Temporal address is not HOST:PORT", "give one such as 127.0.0.1:7233"))?;
        variables.retain(|_, value| !value.trim().is_empty());
        let mut profile = profile_for(address, &variables).map_err(unusable)?;
        let namespace = namespace.map(Into::into).or(profile.namespace.clone()).unwrap_or("default".into());
        profile.address = Some(address.into());
        profile.api_key = profile.api_key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        // The SDK would leave such a key out in silence.
        if profile.api_key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Error::new(
                "the Temporal API key holds a space or a stray character",
                "copy it into TEMPORAL_API_KEY again",
            ));
        }
        if let Some(scheme) = scheme {
            profile.tls.get_or_insert_default().disabled = Some(scheme == "http");
        }
        // Temporal Cloud routes by this, and the SDK's first request names no namespace.
        profile.grpc_meta.insert("temporal-namespace".into(), namespace.clone());

        check_files(&profile)?;
        let mut options = ConnectionOptions::try_from(profile).map_err(unusable)?;
        // Balancing would spread requests over both of localhost's addresses, and hide why a connection failed.
        options.dns_load_balancing = None;
        options.retry_options = RetryOptions::builder().max_elapsed_time(Some(PATIENCE)).max_retries(0).build();
        let target = Self { address: address.into(), namespace, options };
        if target.options.tls_options.is_none()
            && target.keys().next().is_some()
            && !is_loopback(&target.options.target)
        {
            let hint = "drop `http://` and TEMPORAL_TLS=false, and set TEMPORAL_TLS=true; or unset the key";
            return Err(Error::new(format!("a key is not sent to {address} without TLS"), hint));
        }
        Ok(target)
    }

    /// A server may echo a key in its errors.
    pub fn scrub(&self, text: String) -> String {
        self.keys().fold(text, |text, key| text.replace(key, "[redacted]"))
    }

    fn keys(&self) -> impl Iterator<Item = &str> {
        let header = self.options.headers.as_ref().and_then(|headers| headers.get("authorization"));
        let in_header = header.and_then(|header| header.split_whitespace().last());
        self.options.api_key.as_deref().into_iter().chain(in_header)
    }
}

/// The scheme, if there is one, and `HOST:PORT`.
fn split(given: &str) -> Option<(Option<&str>, &str)> {
    let given = given.trim().trim_end_matches('/');
    let (scheme, address) = given.split_once("://").map_or((None, given), |(scheme, rest)| (Some(scheme), rest));
    let (host, port) = address.rsplit_once(':')?;
    let is_known = scheme.is_none_or(|scheme| ["http", "https"].contains(&scheme));
    (is_known && Host::parse(host).is_ok() && port.parse::<u16>().is_ok()).then_some((scheme, address))
}

/// A saved profile that names another server is passed over, so that its key goes only there.
fn profile_for(address: &str, variables: &Variables) -> Result<ClientConfigProfile, ConfigError> {
    let load = |disable_file| {
        load_client_config_profile(
            LoadClientConfigProfileOptions::builder().disable_file(disable_file).build(),
            Some(variables),
        )
    };
    let profile = load(false)?;
    let is_this = |named: &str| split(named).is_some_and(|(_, named)| named.eq_ignore_ascii_case(address));
    if profile.address.as_deref().is_none_or(is_this) { Ok(profile) } else { load(true) }
}

fn unusable(error: ConfigError) -> Error {
    // A parser's later lines quote the file, which may hold the key.
    let cause = error.to_string().lines().next().unwrap_or_default().to_owned();
    Error::new(format!("Temporal's settings cannot be used: {cause}"), CHECK_SETTINGS)
}

/// The SDK's error would not say which file.
fn check_files(profile: &ClientConfigProfile) -> Result<()> {
    let sources = profile.tls.iter().flat_map(|tls| [&tls.server_ca_cert, &tls.client_cert, &tls.client_key]);
    for source in sources {
        if let Some(DataSource::Path(path)) = source
            && let Err(error) = std::fs::metadata(path)
        {
            // A key may have been pasted in place of its path.
            let path = if path.contains("-----") { "one of them" } else { path };
            return Err(Error::new(format!("cannot read Temporal's certificates: {path}: {error}"), CHECK_SETTINGS));
        }
    }
    Ok(())
}
