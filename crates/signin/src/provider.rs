use crate::error::with_causes;
use crate::{Error, SecureAddress};
use openidconnect::core::{
    CoreAuthPrompt, CoreAuthenticationFlow, CoreClient, CoreJsonWebKeySet, CoreProviderMetadata, CoreUserInfoClaims,
};
use openidconnect::{
    AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndUserEmail, EndpointMaybeSet, EndpointNotSet, EndpointSet,
    HttpRequest, HttpResponse, IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl,
    Scope, SyncHttpClient, TokenResponse,
};
use reqwest::redirect::Policy;
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_secs(15);

/// How the workbench is registered with its provider.
pub struct Settings {
    pub issuer: SecureAddress,
    pub client_id: String,
    /// A client that is registered as public has none.
    pub client_secret: Option<String>,
    /// Where the provider sends the browser back to.
    pub return_address: String,
}

/// Its calls block, so they must not be made on an async runtime's own thread.
pub struct Provider {
    metadata: CoreProviderMetadata,
    client_id: ClientId,
    client_secret: Option<ClientSecret>,
    return_address: RedirectUrl,
    http: Http,
}

/// A sign-in that has begun. Finishing it uses it up.
pub struct Attempt {
    nonce: Nonce,
    verifier: PkceCodeVerifier,
}

/// Who the provider says has signed in.
#[derive(Clone, Debug)]
pub struct Identity {
    pub issuer: String,
    pub subject: String,
    /// The provider has verified it.
    pub email: String,
}

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;

/// Follows no redirect, and sends nothing in the clear beyond loopback, whatever the provider's settings name.
struct Http(reqwest::blocking::Client);

#[derive(Debug, thiserror::Error)]
enum HttpError {
    #[error(transparent)]
    Address(#[from] Error),
    #[error(transparent)]
    Transport(#[from] reqwest::Error),
}

impl Provider {
    /// Reads the provider's published settings.
    pub fn discover(settings: Settings) -> Result<Self, Error> {
        let Settings { issuer, client_id, client_secret, return_address } = settings;
        let failed = |error: &dyn std::error::Error| Error::Discovery(with_causes(error));
        let builder = reqwest::blocking::Client::builder().redirect(Policy::none()).timeout(TIMEOUT);
        let builder = if issuer.is_loopback() { builder.no_proxy() } else { builder };
        let http = Http(builder.build().map_err(|error| failed(&error))?);
        let issuer = IssuerUrl::new(issuer.as_written().into()).map_err(|error| failed(&error))?;
        let metadata = CoreProviderMetadata::discover(&issuer, &http).map_err(|error| failed(&error))?;
        // A person types their password there.
        metadata.authorization_endpoint().as_str().parse::<SecureAddress>()?;
        Ok(Self {
            metadata,
            client_id: ClientId::new(client_id),
            client_secret: client_secret.map(ClientSecret::new),
            return_address: RedirectUrl::new(return_address.clone())
                .map_err(|_| Error::NotAnAddress(return_address))?,
            http,
        })
    }

    /// The address to send a browser to, and what to keep until it comes back with `state`. With `afresh`, the provider
    /// asks who it is even if someone is signed in there.
    pub fn begin(&self, state: &str, afresh: bool) -> (String, Attempt) {
        let (client, state) = (self.client(self.metadata.clone()), CsrfToken::new(state.into()));
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let request = client
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, move || state, Nonce::new_random)
            .add_scope(Scope::new("email".into()))
            .set_pkce_challenge(challenge);
        let (address, _, nonce) = if afresh { request.add_prompt(CoreAuthPrompt::Login) } else { request }.url();
        (address.into(), Attempt { nonce, verifier })
    }

    /// Exchanges the code that a browser brought back for a token, and checks the token's signature, issuer, audience,
    /// expiry and nonce.
    pub fn finish(&self, attempt: Attempt, code: &str) -> Result<Identity, Error> {
        let failed = |error: &dyn std::error::Error| Error::Exchange(with_causes(error));
        let client = self.client(self.metadata.clone());
        let request = client.exchange_code(AuthorizationCode::new(code.into())).map_err(|error| failed(&error))?;
        let tokens = request.set_pkce_verifier(attempt.verifier).request(&self.http).map_err(|error| failed(&error))?;
        let token = tokens.id_token().ok_or_else(|| Error::Exchange("it sent no ID token".into()))?;

        // The keys are read for each sign-in, so a new one works at once and a withdrawn one stops at once.
        let keys = CoreJsonWebKeySet::fetch(self.metadata.jwks_uri(), &self.http).map_err(|error| failed(&error))?;
        let client = self.client(self.metadata.clone().set_jwks(keys));
        let claims = token.claims(&client.id_token_verifier(), &attempt.nonce)?;

        // The standard lets a provider give the address in the token, or only when it is asked.
        let email = match (claims.email(), claims.email_verified()) {
            (email, verified) if email.and(verified).is_some() || client.user_info_url().is_none() => {
                verified_email(email, verified)?
            }
            _ => {
                let request = client.user_info(tokens.access_token().clone(), Some(claims.subject().clone()));
                let request = request.map_err(|error| failed(&error))?;
                let about: CoreUserInfoClaims = request.request(&self.http).map_err(|error| failed(&error))?;
                verified_email(about.email(), about.email_verified())?
            }
        };
        Ok(Identity { issuer: claims.issuer().to_string(), subject: claims.subject().to_string(), email })
    }

    fn client(&self, metadata: CoreProviderMetadata) -> Client {
        CoreClient::from_provider_metadata(metadata, self.client_id.clone(), self.client_secret.clone())
            .set_redirect_uri(self.return_address.clone())
    }
}

fn verified_email(email: Option<&EndUserEmail>, verified: Option<bool>) -> Result<String, Error> {
    let email = email.ok_or(Error::NoEmail)?.to_string();
    if verified == Some(true) { Ok(email) } else { Err(Error::UnverifiedEmail(email)) }
}

impl SyncHttpClient for Http {
    type Error = HttpError;

    fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        request.uri().to_string().parse::<SecureAddress>()?;
        let answer = self.0.execute(request.try_into()?)?;
        let mut response = HttpResponse::default();
        (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
        *response.body_mut() = answer.bytes()?.into();
        Ok(response)
    }
}
