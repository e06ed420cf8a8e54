//! SSH keys, and signatures in the format of `ssh-keygen -Y sign`.

use ssh_key::getrandom::SysRng;
use ssh_key::rand_core::UnwrapErr;
use ssh_key::{Algorithm, HashAlg, LineEnding, PrivateKey, PublicKey, SshSig};

/// Keeps a signature that was made for something else, such as a commit, from passing for an act.
pub const NAMESPACE: &str = "kriterion";

/// A private key.
#[derive(Clone)]
pub struct Key(PrivateKey);

/// Each follows the name of the key's file to make a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeyError {
    #[error("is a public key, which cannot sign")]
    Public,
    #[error("is not a key in OpenSSH's format")]
    Unreadable,
    #[error("is protected by a passphrase")]
    Locked,
    #[error("does not open with that passphrase")]
    WrongPassphrase,
    #[error("is a kind of key that Kriterion cannot sign with")]
    Unsupported,
}

/// Each follows the name of the signed file to make a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SignatureError {
    #[error("has a signature that cannot be read")]
    Unreadable,
    #[error("was signed by another key than the one that it names")]
    OtherKey,
    #[error("was changed after it was signed")]
    Changed,
}

impl Key {
    /// A new Ed25519 key.
    pub fn generate() -> Self {
        Self(PrivateKey::random(&mut UnwrapErr(SysRng), Algorithm::Ed25519).expect("Ed25519 is built in"))
    }

    /// Reads a private key's file. It may still be [locked](Self::is_locked).
    pub fn parse(text: &str) -> Result<Self, KeyError> {
        let fault = |_| if public_key(text).is_ok() { KeyError::Public } else { KeyError::Unreadable };
        PrivateKey::from_openssh(text.trim()).map(Self).map_err(fault)
    }

    pub fn is_locked(&self) -> bool {
        self.0.is_encrypted()
    }

    pub fn unlock(&self, passphrase: &str) -> Result<Self, KeyError> {
        self.0.decrypt(passphrase).map(Self).map_err(|_| KeyError::WrongPassphrase)
    }

    /// As the list of people holds it. A locked key shows it too.
    pub fn public(&self) -> String {
        without_comment(self.0.public_key())
    }

    /// The text of its file.
    pub fn to_openssh(&self) -> String {
        self.0.to_openssh(LineEnding::LF).expect("a key that was read or made can be written").to_string()
    }

    /// The text of a `.sig` file.
    pub fn sign(&self, bytes: &[u8]) -> Result<String, KeyError> {
        if self.is_locked() {
            return Err(KeyError::Locked);
        }
        let signature = self.0.sign(NAMESPACE, HashAlg::Sha512, bytes);
        signature.and_then(|signature| signature.to_pem(LineEnding::LF)).map_err(|_| KeyError::Unsupported)
    }
}

impl std::fmt::Debug for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Key").field(&self.public()).finish()
    }
}

/// The line of a `.pub` file without its comment, so that two copies of one key are equal.
pub fn public_key(line: &str) -> Result<String, KeyError> {
    let words: Vec<&str> = line.split_whitespace().take(2).collect();
    PublicKey::from_openssh(&words.join(" ")).map(|key| without_comment(&key)).map_err(|_| KeyError::Unreadable)
}

/// As `ssh-keygen -l` shows it.
pub fn key_fingerprint(key: &str) -> String {
    PublicKey::from_openssh(key).map_or("unreadable".into(), |key| key.fingerprint(HashAlg::Sha256).to_string())
}

pub(crate) fn verify(key: &str, bytes: &[u8], signature: &str) -> Result<(), SignatureError> {
    let signature = SshSig::from_pem(signature.trim()).map_err(|_| SignatureError::Unreadable)?;
    let key = PublicKey::from_openssh(key).ok().filter(|key| key.key_data() == signature.public_key());
    key.ok_or(SignatureError::OtherKey)?.verify(NAMESPACE, bytes, &signature).map_err(|_| SignatureError::Changed)
}

fn without_comment(key: &PublicKey) -> String {
    PublicKey::new(key.key_data().clone(), "").to_openssh().expect("a key that was read or made can be written")
}
