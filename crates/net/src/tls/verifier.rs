//! Judging a server's certificate, and noting which it was.

use std::sync::{Arc, LazyLock, OnceLock};

use belfry_domain::Cause;
use belfry_domain::check::{Blindness, Certificate};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{
    CertificateError, DigitallySignedStruct, Error, OtherError, RootCertStore, SignatureScheme,
};

use super::{BadPem, PROVIDER, explanation};
use crate::{Failure, certificate};

pub(super) static SYSTEM: LazyLock<Option<rustls_platform_verifier::Verifier>> =
    LazyLock::new(|| rustls_platform_verifier::Verifier::new(PROVIDER.clone()).ok());

#[derive(Debug, Clone, Default)]
pub(super) enum Trust {
    #[default]
    System,
    Also(Arc<Authority>),
    Anything,
}

#[derive(Debug)]
pub(super) struct Authority {
    certificates: Vec<CertificateDer<'static>>,
    verifier: Arc<WebPkiServerVerifier>,
}

impl Authority {
    pub fn new(certificates: Vec<CertificateDer<'static>>) -> Result<Self, BadPem> {
        let mut roots = RootCertStore::empty();
        for certificate in &certificates {
            roots.add(certificate.clone()).map_err(|_| BadPem::Certificate)?;
        }
        let verifier = WebPkiServerVerifier::builder_with_provider(roots.into(), PROVIDER.clone());
        Ok(Self { certificates, verifier: verifier.build().map_err(|_| BadPem::Certificate)? })
    }
}

#[derive(Debug)]
pub(super) struct Verifier {
    trust: Trust,
    certificate: OnceLock<Option<Arc<Certificate>>>,
}

impl Verifier {
    pub fn new(trust: Trust) -> Self {
        Self { trust, certificate: OnceLock::new() }
    }

    /// The first certificate that it was shown.
    pub fn certificate(&self) -> Option<Arc<Certificate>> {
        self.certificate.get().cloned().flatten()
    }

    fn judge(
        &self,
        leaf: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        now: UnixTime,
    ) -> Result<(), Failure> {
        let verify = |verifier: &dyn ServerCertVerifier| {
            verifier.verify_server_cert(leaf, chain, name, &[], now).map(drop)
        };
        let verdict = match (&self.trust, &*SYSTEM) {
            (Trust::Anything, _) => Ok(()),
            (Trust::Also(authority), _) if authority.certificates.contains(leaf) => {
                return judge_pinned(leaf, name, now);
            }
            (Trust::Also(authority), system) => match (verify(&*authority.verifier), system) {
                (Err(Error::InvalidCertificate(CertificateError::UnknownIssuer)), Some(system)) => {
                    verify(system)
                }
                (verdict, _) => verdict,
            },
            (Trust::System, Some(system)) => verify(system),
            (Trust::System, None) => {
                let message =
                    "The system has no CA certificates; install them or set SSL_CERT_FILE";
                return Err(Failure::blind(Blindness::Fault, message));
            }
        };
        verdict.map_err(|error| explanation::of_chain(&error, leaf, chain))
    }
}

/// A certificate that is trusted as itself needs no chain, only its name and dates. OpenSSL marks
/// self-signed certificates as authorities, which chain building would refuse for a server.
fn judge_pinned(leaf: &CertificateDer, name: &ServerName, now: UnixTime) -> Result<(), Failure> {
    let now = i64::try_from(now.as_secs()).unwrap_or(i64::MAX);
    let is_current = certificate::parse(leaf).is_some_and(|parsed| {
        let validity = parsed.validity();
        (validity.not_before.timestamp()..=validity.not_after.timestamp()).contains(&now)
    });
    if !is_current {
        return Err(Failure::new(Cause::TlsExpired, "The certificate is outside its dates"));
    }
    let named = leaf.try_into().and_then(|parsed| verify_server_name(&parsed, name));
    named.map_err(|error| explanation::explain(&error))
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        self.certificate.get_or_init(|| certificate::describe(leaf));
        match self.judge(leaf, chain, name, now) {
            Ok(()) => Ok(ServerCertVerified::assertion()),
            Err(failure) => Err(CertificateError::Other(OtherError(Arc::new(failure))).into()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        // Appliances have certificates too old to parse, and an untrusted key proves nothing anyway.
        if matches!(self.trust, Trust::Anything) {
            return Ok(HandshakeSignatureValid::assertion());
        }
        verify_tls12_signature(message, leaf, signed, &PROVIDER.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if matches!(self.trust, Trust::Anything) {
            return Ok(HandshakeSignatureValid::assertion());
        }
        verify_tls13_signature(message, leaf, signed, &PROVIDER.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}
