use axum::http::request::Parts;
use axum::http::{HeaderValue, header};

/// A cookie that no script can read. Its values are our own random names.
pub struct Cookie {
    name: String,
    attributes: &'static str,
}

impl Cookie {
    /// For the link's token. Browsers do not keep cookies apart by port, so two workbenches need two names.
    pub fn strict(port: u16) -> Self {
        Self { name: format!("kriterion-{port}"), attributes: "SameSite=Strict" }
    }

    /// For sign-in, where the browser arrives from the provider's site. The prefix stops a sister domain setting it.
    pub fn lax(purpose: &str, is_https: bool, port: u16) -> Self {
        match is_https {
            true => Self { name: format!("__Host-kriterion-{purpose}"), attributes: "SameSite=Lax; Secure" },
            false => Self { name: format!("kriterion-{purpose}-{port}"), attributes: "SameSite=Lax" },
        }
    }

    /// Each value that the request has for it.
    pub fn values(&self, request: &Parts) -> Vec<String> {
        let lines = request.headers.get_all(header::COOKIE).into_iter();
        let lines: Vec<_> = lines.map(|line| String::from_utf8_lossy(line.as_bytes())).collect();
        let cookies = lines.iter().flat_map(|line| line.split(';')).filter_map(|each| each.trim().split_once('='));
        cookies.filter(|(name, _)| *name == self.name).map(|(_, value)| value.into()).collect()
    }

    pub fn set(&self, value: &str) -> HeaderValue {
        self.header(value, "")
    }

    pub fn clear(&self) -> HeaderValue {
        self.header("", "; Max-Age=0")
    }

    fn header(&self, value: &str, age: &str) -> HeaderValue {
        let cookie = format!("{}={value}; Path=/; HttpOnly; {}{age}", self.name, self.attributes);
        cookie.try_into().expect("the value is hex")
    }
}
