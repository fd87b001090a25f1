//! Authorities, certificates and TLS servers.

use std::sync::Arc;

use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use hyper_util::service::TowerToHyperService;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio::io::AsyncWriteExt;
use tokio_rustls::TlsAcceptor;

use super::{raw, read_request, version_echo};

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

/// A chain and its key.
pub struct Identity {
    pub pem: String,
    pub key: KeyPair,
}

fn named(name: &str, is_ca: bool) -> CertificateParams {
    let mut params = CertificateParams::new([name.to_owned()]).unwrap();
    params.distinguished_name.push(DnType::CommonName, name);
    params.is_ca = if is_ca { IsCa::Ca(BasicConstraints::Unconstrained) } else { IsCa::NoCa };
    params
}

impl Authority {
    pub fn new(name: &str) -> Self {
        Self(CertifiedIssuer::self_signed(named(name, true), KeyPair::generate().unwrap()).unwrap())
    }

    pub fn intermediate(&self, name: &str) -> Self {
        let key = KeyPair::generate().unwrap();
        Self(CertifiedIssuer::signed_by(named(name, true), key, &self.0).unwrap())
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    pub fn issue(&self, name: &str) -> Identity {
        self.issue_until(name, 2999)
    }

    pub fn issue_until(&self, name: &str, year: i32) -> Identity {
        let (mut params, key) = (named(name, false), KeyPair::generate().unwrap());
        params.not_after = rcgen::date_time_ymd(year, 1, 1);
        Identity { pem: params.signed_by(&key, &self.0).unwrap().pem(), key }
    }
}

impl Identity {
    /// Marked as an authority, as `openssl req -x509` makes them.
    pub fn self_signed(name: &str) -> Self {
        let key = KeyPair::generate().unwrap();
        Self { pem: named(name, true).self_signed(&key).unwrap().pem(), key }
    }

    /// With `clients`, it requires a client certificate from that authority.
    pub fn config(&self, clients: Option<&Authority>) -> ServerConfig {
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let verifier = clients.map_or_else(WebPkiClientVerifier::no_client_auth, |authority| {
            let mut roots = RootCertStore::empty();
            roots.add(authority.0.der().clone()).unwrap();
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
                .build()
                .unwrap()
        });
        let chain = CertificateDer::pem_slice_iter(self.pem.as_bytes()).map(Result::unwrap);
        ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_client_cert_verifier(verifier)
            .with_single_cert(chain.collect(), self.key.serialize_der().try_into().unwrap())
            .unwrap()
    }

    /// Answers with `reply` and closes without TLS's goodbye. Returns the port.
    pub async fn serve(&self, reply: impl Into<Vec<u8>>) -> u16 {
        let (acceptor, reply) = (TlsAcceptor::from(Arc::new(self.config(None))), reply.into());
        let server = raw(move |stream| {
            let (accepting, reply) = (acceptor.accept(stream), reply.clone());
            async move {
                let mut stream = accepting.await?;
                read_request(&mut stream).await;
                stream.write_all(&reply).await?;
                stream.flush().await
            }
        });
        server.await.port()
    }
}

/// Serves [`version_echo`] over HTTP/2 or 1.1. Returns the port.
pub async fn serve_both_versions(mut config: ServerConfig) -> u16 {
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    let acceptor = TlsAcceptor::from(Arc::new(config));
    let server = raw(move |stream| {
        let accepting = acceptor.accept(stream).into_fallible();
        async move {
            match accepting.await {
                Ok(stream) => echo_version(stream).await,
                // Closing with bytes unread would send a reset, which can overtake the alert.
                Err((_, mut stream)) => {
                    drop(tokio::io::copy(&mut stream, &mut tokio::io::sink()).await)
                }
            }
        }
    });
    server.await.port()
}

pub async fn echo_version(
    stream: impl tokio::io::AsyncRead + tokio::io::AsyncWrite + Unpin + 'static,
) {
    let service = TowerToHyperService::new(version_echo());
    auto::Builder::new(TokioExecutor::new())
        .serve_connection(TokioIo::new(stream), service)
        .await
        .ok();
}
