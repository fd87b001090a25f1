//! Settings that hold secrets are stored encrypted, with AES-256-GCM.

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use aws_lc_rs::hmac;
use belfry_domain::{Secret, secret};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::sql::{FromSql, Param, ToSql, Value};
use crate::{Error, Result, Store};

/// Encrypted JSON, followed by its nonce.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sealed(Vec<u8>);

/// As text that a browser can hold and hand back, and can neither read nor forge.
impl Sealed {
    pub fn to_hex(&self) -> String {
        hex::encode(&self.0)
    }

    pub fn from_hex(digits: &str) -> Option<Self> {
        hex::decode(digits).ok().map(Self)
    }
}

pub(crate) struct Key(RandomizedNonceKey, Secret);

impl Key {
    pub fn parse(hex_digits: &str) -> Result<Self> {
        let bytes = hex::decode(hex_digits.trim()).map_err(|_| Error::MalformedKey)?;
        let key = RandomizedNonceKey::new(&AES_256_GCM, &bytes).map_err(|_| Error::MalformedKey)?;
        Ok(Self(key, Secret::new(hex::encode(bytes))))
    }

    /// The same for the same text, and of no use without the key.
    pub fn clue(&self, text: &str) -> u32 {
        let key = hmac::Key::new(hmac::HMAC_SHA256, self.1.expose().as_bytes());
        let tag = hmac::sign(&key, text.as_bytes());
        u32::from_le_bytes(*tag.as_ref().first_chunk().expect("a tag has 32 bytes"))
    }

    pub fn digits(&self) -> &Secret {
        &self.1
    }

    pub fn unseal<T: DeserializeOwned>(&self, sealed: &Sealed) -> Result<T> {
        let (bytes, nonce) = sealed.0.split_last_chunk::<NONCE_LEN>().ok_or(Error::WrongKey)?;
        let mut bytes = bytes.to_vec();
        let json = self.0.open_in_place(Nonce::from(nonce), Aad::empty(), &mut bytes);
        // Serde's own message could quote a secret.
        serde_json::from_slice(json.map_err(|_| Error::WrongKey)?)
            .map_err(|_| Error::unreadable("sealed settings have an unexpected shape"))
    }
}

impl Store {
    /// Encrypts `value` with its secrets revealed.
    pub fn seal(&self, value: &impl Serialize) -> Sealed {
        let mut bytes = secret::reveal(value).to_string().into_bytes();
        let nonce = self.key().0.seal_in_place_append_tag(Aad::empty(), &mut bytes);
        bytes.extend(nonce.expect("settings are far below AES-GCM's size limit").as_ref());
        Sealed(bytes)
    }

    pub fn unseal<T: DeserializeOwned>(&self, sealed: &Sealed) -> Result<T> {
        self.key().unseal(sealed)
    }
}

impl ToSql for Sealed {
    fn to_sql(&self) -> Param<'_> {
        self.0.to_sql()
    }

    fn null() -> Param<'static> {
        Param::Bytes(None)
    }
}

impl FromSql for Sealed {
    fn from_sql(value: Value) -> Result<Self> {
        Vec::from_sql(value).map(Self)
    }
}
