//! A community, or a user and keys. Deriving a key hashes a megabyte, so it is done once.

use async_snmp::{Auth, AuthProtocol, MasterKeys, PrivProtocol, UsmConfig};
use belfry_domain::{Problems, Secret, word_enum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fields::{Group, Optional};
use crate::protocol::Protection;
use crate::types::service::Location;

const LONGEST_USER: usize = 32;

word_enum! {
    #[derive(Default)]
    enum Version {
        V1 = "v1",
        #[default]
        V2c = "v2c",
        V3 = "v3",
    }
}

word_enum! {
    #[derive(Default)]
    enum Hash {
        Md5 = "md5",
        #[default]
        Sha1 = "sha1",
        Sha224 = "sha224",
        Sha256 = "sha256",
        Sha384 = "sha384",
        Sha512 = "sha512",
    }
}

word_enum! {
    #[derive(Default)]
    enum Cipher {
        #[default]
        Aes128 = "aes128",
        Aes192 = "aes192",
        Aes256 = "aes256",
        Aes192Cisco = "aes192c",
        Aes256Cisco = "aes256c",
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct SnmpFields {
    /// `v1` and `v2c` send the password as the community, or `public`. `v3` logs in as the user.
    snmp_version: Version,
    /// How `v3` proves the password.
    snmp_auth_protocol: Hash,
    /// The privacy password, with which `v3` also encrypts.
    snmp_privacy_password: Option<Secret>,
    /// How `v3` encrypts. Those that end in `c` extend the key as Cisco does.
    snmp_privacy_protocol: Cipher,
}

impl Group for SnmpFields {}

pub(super) struct Credentials {
    pub auth: Auth,
    pub protection: Protection,
}

impl SnmpFields {
    pub(super) fn prepare(&self, location: &Location) -> Result<Credentials, Problems> {
        // A login of one part, as in `snmp://community@host`, is read as a user.
        let community = Some(location.password()).filter(|password| !password.is_empty());
        let community = community.unwrap_or(location.user_or("public")).to_owned();
        let (auth, protection) = match self.snmp_version {
            Version::V1 => (Auth::v1(community), Protection::Plain),
            Version::V2c => (Auth::v2c(community), Protection::Plain),
            Version::V3 => (self.user(location)?.into(), Protection::Verified),
        };
        Ok(Credentials { auth, protection })
    }

    fn user(&self, location: &Location) -> Result<UsmConfig, Problems> {
        let (name, privacy) = (location.user_or(""), self.snmp_privacy_password.given());
        Problems::of_text("basic_auth_user", name, 1..=LONGEST_USER)?;
        let user = UsmConfig::new(name.to_owned());
        if location.password().is_empty() && privacy.is_none() {
            return Ok(user);
        }
        let too_short = |field| move |_| Problems::one(field, "must be at least 8 characters");
        let mut keys = MasterKeys::new(self.hash(), location.password().as_bytes())
            .map_err(too_short("basic_auth_pass"))?;
        if let Some(password) = privacy {
            keys = (keys.with_privacy(self.cipher(), password.as_bytes()))
                .map_err(too_short("snmp_privacy_password"))?;
        }
        user.with_master_keys(keys).map_err(|it| Problems::one("snmp_version", it.to_string()))
    }

    fn hash(&self) -> AuthProtocol {
        match self.snmp_auth_protocol {
            Hash::Md5 => AuthProtocol::Md5,
            Hash::Sha1 => AuthProtocol::Sha1,
            Hash::Sha224 => AuthProtocol::Sha224,
            Hash::Sha256 => AuthProtocol::Sha256,
            Hash::Sha384 => AuthProtocol::Sha384,
            Hash::Sha512 => AuthProtocol::Sha512,
        }
    }

    fn cipher(&self) -> PrivProtocol {
        match self.snmp_privacy_protocol {
            Cipher::Aes128 => PrivProtocol::Aes128,
            Cipher::Aes192 => PrivProtocol::Aes192Blumenthal,
            Cipher::Aes256 => PrivProtocol::Aes256Blumenthal,
            Cipher::Aes192Cisco => PrivProtocol::Aes192Reeder,
            Cipher::Aes256Cisco => PrivProtocol::Aes256Reeder,
        }
    }
}
