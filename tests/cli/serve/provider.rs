//! An OpenID provider on loopback that says whatever a test tells it to. Its keys are for tests alone.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use ed25519_dalek::{Signer, SigningKey};
use reqwest::Url;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

pub const CLIENT_ID: &str = "workbench";
pub const CLIENT_SECRET: &str = "a-secret-for-tests";

/// Dropping it stops the server.
pub struct Provider {
    pub issuer: String,
    server: Arc<tiny_http::Server>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// The seed of the key that signs, and of the one that is published.
    keys: (u8, u8),
    /// By their codes. A code can be used again, so that it is the workbench that must refuse a replay.
    grants: Vec<Grant>,
}

struct Grant {
    challenge: String,
    claims: Value,
}

impl Provider {
    pub fn start() -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let provider = Self { issuer: format!("http://{}", server.server_addr()), server, state: Arc::default() };
        let (issuer, server, state) = (provider.issuer.clone(), provider.server.clone(), provider.state.clone());
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let answer = state.lock().unwrap().answer(&issuer, &mut request);
                let (status, body) = answer.map_or((400, json!({ "error": "invalid_grant" })), |body| (200, body));
                let kind: tiny_http::Header = "Content-Type: application/json".parse().unwrap();
                let response = tiny_http::Response::from_string(body.to_string()).with_header(kind);
                request.respond(response.with_status_code(status)).unwrap();
            }
        });
        provider
    }

    pub fn use_keys(&self, signing: u8, published: u8) {
        self.state.lock().unwrap().keys = (signing, published);
    }

    /// Stands for a person signing in at `address`, and gives the path that their browser is sent back to. `changes`
    /// replace the claims of a sound token.
    pub fn authorise(&self, address: &str, email: &str, changes: &Value) -> String {
        let (asked, now) = (query(address), jiff::Timestamp::now().as_second());
        let mut claims = json!({
            "iss": self.issuer, "aud": asked["client_id"], "sub": email, "nonce": asked["nonce"],
            "iat": now, "exp": now + 300, "email": email, "email_verified": true,
        });
        claims.as_object_mut().unwrap().extend(changes.as_object().cloned().unwrap_or_default());
        let grants = &mut self.state.lock().unwrap().grants;
        grants.push(Grant { challenge: asked["code_challenge"].clone(), claims });
        let path = Url::parse(&asked["redirect_uri"]).unwrap().path().to_owned();
        format!("{path}?code={}&state={}", grants.len() - 1, asked["state"])
    }
}

impl Drop for Provider {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl State {
    fn answer(&self, issuer: &str, request: &mut tiny_http::Request) -> Option<Value> {
        match request.url() {
            "/.well-known/openid-configuration" => Some(json!({
                "issuer": issuer,
                "authorization_endpoint": format!("{issuer}/authorise"),
                "token_endpoint": format!("{issuer}/token"),
                "jwks_uri": format!("{issuer}/keys"),
                "response_types_supported": ["code"],
                "subject_types_supported": ["public"],
                "id_token_signing_alg_values_supported": ["EdDSA"],
            })),
            "/keys" => {
                let (id, public) = (self.keys.1.to_string(), key(self.keys.1).verifying_key().to_bytes());
                Some(
                    json!({ "keys": [{ "kty": "OKP", "crv": "Ed25519", "use": "sig", "kid": id, "x": encode(public) }] }),
                )
            }
            "/token" => self.token(request),
            _ => None,
        }
    }

    /// Only for the client with the secret, and the verifier of the sign-in's challenge.
    fn token(&self, request: &mut tiny_http::Request) -> Option<Value> {
        let credentials = format!("Basic {}", STANDARD.encode(format!("{CLIENT_ID}:{CLIENT_SECRET}")));
        request.headers().iter().find(|header| header.field.equiv("authorization") && header.value == *credentials)?;
        let form = query(&format!("form:?{}", std::io::read_to_string(request.as_reader()).ok()?));
        let grant = self.grants.get(form["code"].parse::<usize>().ok()?)?;
        let header = json!({ "alg": "EdDSA", "kid": self.keys.0.to_string() });
        let signed = format!("{}.{}", encode(header.to_string()), encode(grant.claims.to_string()));
        let token = format!("{signed}.{}", encode(key(self.keys.0).sign(signed.as_bytes()).to_bytes()));
        (encode(Sha256::digest(&form["code_verifier"])) == grant.challenge)
            .then(|| json!({ "access_token": "unused", "token_type": "Bearer", "id_token": token }))
    }
}

pub fn query(address: &str) -> HashMap<String, String> {
    Url::parse(address).unwrap().query_pairs().into_owned().collect()
}

fn key(seed: u8) -> SigningKey {
    SigningKey::from_bytes(&[seed; 32])
}

fn encode(bytes: impl AsRef<[u8]>) -> String {
    URL_SAFE_NO_PAD.encode(bytes)
}
