//! The fields that every type with TLS shares.

use belfry_domain::{Problems, Secret};
use belfry_net::Endpoint;
use belfry_net::tls::{BadPem, Tls};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fields::{Group, Optional};
use crate::protocol::{Protection, Recipient};

const LONGEST_PEM: usize = 64 * 1024;

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct TlsFields {
    /// Accept any certificate. Its expiry is still read.
    ignore_tls: bool,
    /// Authorities, or a self-signed certificate, to trust besides the system's. PEM.
    tls_ca_cert: Option<String>,
    /// The client certificate and its chain, presented when the server asks for one. PEM.
    tls_client_cert: Option<String>,
    /// The private key of `tls_client_cert`. PEM, unencrypted.
    tls_client_key: Option<Secret>,
}

impl Group for TlsFields {}

pub(crate) struct Security {
    pub tls: Tls,
    protection: Protection,
    authority: Option<String>,
}

impl TlsFields {
    pub fn require_identity(&self) -> Result<(), Problems> {
        self.tls_client_cert.required("tls_client_cert").map(drop)
    }

    pub fn prepare(&self) -> Result<Security, Problems> {
        let authority = self.tls_ca_cert.given();
        let (certificate, key) = (self.tls_client_cert.given(), self.tls_client_key.given());
        let mut problems = Problems::default();
        for (field, pem) in
            [("tls_ca_cert", authority), ("tls_client_cert", certificate), ("tls_client_key", key)]
        {
            problems.text(field, pem.unwrap_or_default(), 0..=LONGEST_PEM);
        }
        problems.into_result()?;

        let mut tls = Tls::default();
        if let Some(pem) = authority {
            tls.trust_also(pem).map_err(|bad| Problems::one("tls_ca_cert", bad.to_string()))?;
        }
        if self.ignore_tls {
            tls.trust_anything();
        }
        if certificate.or(key).is_some() {
            let certificate = self.tls_client_cert.required("tls_client_cert")?;
            let key = self.tls_client_key.required("tls_client_key")?;
            tls.identify(certificate, key).map_err(|bad| {
                let field =
                    if bad == BadPem::Certificate { "tls_client_cert" } else { "tls_client_key" };
                Problems::one(field, bad.to_string())
            })?;
        }
        let protection = if self.ignore_tls { Protection::Encrypted } else { Protection::Verified };
        Ok(Security { tls, protection, authority: authority.map(str::to_owned) })
    }
}

impl Security {
    pub fn recipient(&self, role: &'static str, endpoint: &Endpoint, uses_tls: bool) -> Recipient {
        Recipient {
            role,
            endpoint: endpoint.clone(),
            identity: vec![self.authority.clone()],
            protection: if uses_tls { self.protection } else { Protection::Plain },
        }
    }
}
