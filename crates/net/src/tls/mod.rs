//! TLS for clients. No session is ever resumed, so each handshake shows and proves the certificate
//! that the server has now.

mod explanation;
mod verifier;

use std::sync::{Arc, LazyLock};

use belfry_domain::Cause;
use belfry_domain::check::Certificate;
use rustls::ClientConfig;
use rustls::client::Resumption;
use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::TlsConnector;
pub use tokio_rustls::client::TlsStream;

pub(crate) use self::explanation::explain;
use self::verifier::{Authority, Trust, Verifier};
use crate::{Failure, Host};

/// The application protocols to offer.
pub type Protocols = &'static [&'static [u8]];
pub const HTTP_ANY: Protocols = &[b"h2", b"http/1.1"];

static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| Arc::new(aws_lc_rs::default_provider()));

static BASE: LazyLock<ClientConfig> = LazyLock::new(|| {
    let mut config = ClientConfig::builder_with_provider(PROVIDER.clone())
        .with_safe_default_protocol_versions()
        .expect("the provider supports TLS 1.2 and 1.3")
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier::new(Trust::System)))
        .with_no_client_auth();
    config.resumption = Resumption::disabled();
    config
});

/// Trusts the system's authorities.
pub(crate) fn client_config(protocols: Protocols) -> ClientConfig {
    let mut config = BASE.clone();
    config.alpn_protocols = protocols.iter().map(|protocol| protocol.to_vec()).collect();
    config
}

/// Loads the system's authorities and seeds the random generator, which would otherwise add tens
/// of milliseconds to the first handshake.
pub fn warm_up() {
    LazyLock::force(&verifier::SYSTEM);
    crate::random::token(1);
}

/// Whom to trust and who to be. By default: the system's authorities, and nobody.
#[derive(Clone, Default)]
pub struct Tls {
    trust: Trust,
    identity: Option<Arc<SingleCertAndKey>>,
}

/// Reads on from the name of the field that held the PEM text.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadPem {
    #[error("must hold a certificate in PEM form")]
    Certificate,
    #[error("must hold an unencrypted RSA, ECDSA or Ed25519 private key in PEM form")]
    Key,
    #[error("is not the key of the certificate")]
    Mismatch,
}

impl Tls {
    /// Also trusts these authorities, or these very certificates.
    pub fn trust_also(&mut self, pem: &str) -> Result<(), BadPem> {
        self.trust = Trust::Also(Arc::new(Authority::new(certificates(pem)?)?));
        Ok(())
    }

    pub fn trust_anything(&mut self) {
        self.trust = Trust::Anything;
    }

    /// Presents a client certificate when the server asks for one.
    pub fn identify(&mut self, certificate_pem: &str, key_pem: &str) -> Result<(), BadPem> {
        let chain = certificates(certificate_pem)?;
        let key = PrivateKeyDer::from_pem_slice(key_pem.as_bytes()).map_err(|_| BadPem::Key)?;
        let key = CertifiedKey::from_der(chain, key, &PROVIDER).map_err(|error| match error {
            rustls::Error::InconsistentKeys(_) => BadPem::Mismatch,
            rustls::Error::InvalidCertificate(_) => BadPem::Certificate,
            _ => BadPem::Key,
        })?;
        self.identity = Some(Arc::new(key.into()));
        Ok(())
    }

    /// The same trust, without the client certificate.
    pub fn anonymous(&self) -> Self {
        Self { trust: self.trust.clone(), identity: None }
    }

    /// Shakes hands over `stream`. The server's certificate comes back even when it is refused.
    pub async fn handshake<S: AsyncRead + AsyncWrite + Unpin>(
        &self,
        stream: S,
        host: &Host,
        protocols: Protocols,
    ) -> (Result<TlsStream<S>, Failure>, Option<Arc<Certificate>>) {
        let name = match host {
            Host::Ip(ip) => Ok(ServerName::from(*ip)),
            Host::Name(name) => ServerName::try_from(name.to_string()),
        };
        let Ok(name) = name else {
            let message = format!("{host} is not a name that a certificate can have");
            return (Err(Failure::new(Cause::TlsNameMismatch, message)), None);
        };
        let verifier = Arc::new(Verifier::new(self.trust.clone()));
        let mut config = client_config(protocols);
        config.dangerous().set_certificate_verifier(verifier.clone());
        if let Some(identity) = &self.identity {
            config.client_auth_cert_resolver = identity.clone();
        }
        let stream = TlsConnector::from(Arc::new(config)).connect(name, stream).await;
        (stream.map_err(|error| explanation::of_handshake(&error)), verifier.certificate())
    }
}

fn certificates(pem: &str) -> Result<Vec<CertificateDer<'static>>, BadPem> {
    let read: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect();
    read.ok().filter(|certificates| !certificates.is_empty()).ok_or(BadPem::Certificate)
}
