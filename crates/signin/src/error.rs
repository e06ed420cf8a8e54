use openidconnect::ClaimsVerificationError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{0}` is not a web address")]
    NotAnAddress(String),
    #[error("`{0}` is not an HTTPS address, and plain HTTP is allowed only on loopback")]
    NotHttps(String),
    #[error("cannot read the sign-in provider's settings: {0}")]
    Discovery(String),
    #[error("the sign-in provider did not confirm this sign-in: {0}")]
    Exchange(String),
    #[error("the sign-in provider's token has expired")]
    Expired,
    #[error("the sign-in provider's token was issued for another application")]
    WrongAudience,
    #[error("the sign-in provider's token was issued for another sign-in")]
    Replayed,
    #[error("the sign-in provider's token cannot be trusted: {0}")]
    Untrusted(String),
    #[error("the sign-in provider gave no email address")]
    NoEmail,
    #[error("the sign-in provider has not verified the address {0}")]
    UnverifiedEmail(String),
}

impl Error {
    pub fn hint(&self) -> &'static str {
        match self {
            Self::NotAnAddress(_) | Self::NotHttps(_) => "write it like https://login.example.com",
            Self::Discovery(_) => {
                "check that the provider is up, and that the issuer is written exactly as it gives it"
            }
            Self::Exchange(_) => {
                "sign in again; if that fails, ask an administrator to check the client's id and secret"
            }
            Self::Expired => "sign in again; if that fails, ask an administrator to check the server's clock",
            Self::WrongAudience | Self::Replayed | Self::Untrusted(_) => "sign in again",
            Self::NoEmail => "ask an administrator to allow the `email` scope for Kriterion",
            Self::UnverifiedEmail(_) => "verify it with the provider, and sign in again",
        }
    }
}

impl From<ClaimsVerificationError> for Error {
    fn from(error: ClaimsVerificationError) -> Self {
        match error {
            ClaimsVerificationError::Expired(_) => Self::Expired,
            ClaimsVerificationError::InvalidAudience(_) => Self::WrongAudience,
            ClaimsVerificationError::InvalidNonce(_) => Self::Replayed,
            other => Self::Untrusted(with_causes(&other)),
        }
    }
}

/// The library's own message is often only "Request failed".
pub(crate) fn with_causes(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
