use crate::Error;
use openidconnect::url::{Host, Url};
use std::str::FromStr;

/// A web address to which secrets can be sent: it is HTTPS, or it never leaves this computer.
#[derive(Clone, Debug)]
pub struct SecureAddress {
    url: Url,
    /// An issuer is compared letter for letter, and parsing can add a slash.
    written: String,
}

impl SecureAddress {
    pub fn as_written(&self) -> &str {
        &self.written
    }

    pub fn is_https(&self) -> bool {
        self.url.scheme() == "https"
    }

    pub fn is_loopback(&self) -> bool {
        match self.url.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }

    /// As a browser writes it in an `Origin` header.
    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    /// Whether it names a whole site, with no path, query or user.
    pub fn is_origin_alone(&self) -> bool {
        self.url.as_str() == format!("{}/", self.origin())
    }
}

impl FromStr for SecureAddress {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let address = Self { url: url.ok_or_else(|| Error::NotAnAddress(text.into()))?, written: text.into() };
        if address.is_https() || address.is_loopback() { Ok(address) } else { Err(Error::NotHttps(text.into())) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_only_for_loopback() {
        for good in ["https://login.example.com/tenant", "http://127.0.0.1:9000", "http://localhost", "http://[::1]:1"]
        {
            assert!(good.parse::<SecureAddress>().is_ok(), "{good}");
        }
        for bad in ["http://login.example.com", "http://127.0.0.1.example.com", "http://localhost@example.com"] {
            assert!(matches!(bad.parse::<SecureAddress>(), Err(Error::NotHttps(_))), "{bad}");
        }
        assert!(matches!("login.example.com".parse::<SecureAddress>(), Err(Error::NotAnAddress(_))));
    }

    #[test]
    fn an_origin_drops_the_usual_port_and_has_no_path() {
        let address: SecureAddress = "https://Kriterion.example.com:443/".parse().unwrap();
        assert_eq!((&*address.origin(), address.is_origin_alone()), ("https://kriterion.example.com", true));
        assert!(!"https://example.com/kriterion".parse::<SecureAddress>().unwrap().is_origin_alone());
    }
}
