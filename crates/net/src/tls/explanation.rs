//! TLS errors as causes and sentences that an operator can act on.

use std::io;
use std::time::Duration;

use belfry_domain::{Cause, Time};
use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::{AlertDescription, CertificateError, Error};

use crate::{Failure, certificate};

const NAMES_SHOWN: usize = 3;

pub(super) fn of_handshake(error: &io::Error) -> Failure {
    let failure = Failure::of_exchange(error);
    match failure.outcome.cause() {
        Some(Cause::ConnectionReset) => {
            Failure::new(Cause::TlsHandshake, "The server hung up during the TLS handshake")
        }
        _ => failure,
    }
}

/// Says what is wrong with a chain that leads to no trusted authority.
pub(super) fn of_chain(error: &Error, leaf: &CertificateDer, chain: &[CertificateDer]) -> Failure {
    let failure = explain(error);
    let last = certificate::parse(chain.last().unwrap_or(leaf));
    let Some(last) = last.filter(|_| failure.outcome.cause() == Some(Cause::TlsUntrusted)) else {
        return failure;
    };
    let issuer = certificate::short_name(last.issuer());
    let is_unknown = *error == Error::InvalidCertificate(CertificateError::UnknownIssuer);
    let message = match (chain.is_empty(), last.subject() == last.issuer(), is_unknown) {
        (true, true, _) => "The certificate is self-signed".to_owned(),
        (true, false, true) => format!(
            "The certificate chain is incomplete: the server sent no certificate for its issuer, \
             {issuer}, which is not a trusted authority itself"
        ),
        (false, true, true) => format!("The certificate's authority, {issuer}, is not trusted"),
        (false, false, true) => {
            format!(
                "The certificate chain is incomplete, or ends at {issuer}, which is not trusted"
            )
        }
        (.., false) => return failure,
    };
    Failure::new(Cause::TlsUntrusted, message)
}

pub(crate) fn explain(error: &Error) -> Failure {
    use AlertDescription::*;
    let message = match error {
        Error::InvalidCertificate(error) => return of_certificate(error),
        Error::AlertReceived(CertificateRequired) => {
            return Failure::new(Cause::AuthRejected, "The server requires a client certificate");
        }
        Error::AlertReceived(
            BadCertificate | CertificateExpired | CertificateRevoked | CertificateUnknown
            | UnknownCA,
        ) => {
            return Failure::new(Cause::AuthRejected, "The server rejected the client certificate");
        }
        Error::AlertReceived(UnrecognisedName) => {
            return Failure::new(Cause::TlsNameMismatch, "The server does not know this name");
        }
        Error::AlertReceived(ProtocolVersion) | Error::PeerIncompatible(_) => {
            "The server offers neither TLS 1.2 nor 1.3 with a cipher that Belfry supports".into()
        }
        Error::AlertReceived(HandshakeFailure) => "The server refused the TLS handshake; it may \
            want a client certificate, or have only old ciphers (CBC or RSA key exchange)"
            .into(),
        Error::InvalidMessage(_) => "The server's answer is not TLS".into(),
        other => format!("TLS failed: {other}"),
    };
    Failure::new(Cause::TlsHandshake, message)
}

fn of_certificate(error: &CertificateError) -> Failure {
    use CertificateError::*;
    let date = |time: &UnixTime| (Time::EPOCH + Duration::from_secs(time.as_secs())).timestamp();
    if let Other(other) = error
        && let Some(failure) = other.0.downcast_ref::<Failure>()
    {
        return failure.clone();
    }
    let (cause, what) = match error {
        ExpiredContext { not_after, .. } => {
            (Cause::TlsExpired, format!("expired at {}", date(not_after)))
        }
        NotValidYetContext { not_before, .. } => {
            (Cause::TlsExpired, format!("is not valid before {}", date(not_before)))
        }
        Expired | NotValidYet => (Cause::TlsExpired, "is outside its dates".into()),
        NotValidForNameContext { expected, presented } if !presented.is_empty() => {
            let names: Vec<_> = presented.iter().take(NAMES_SHOWN).map(|it| bare(it)).collect();
            let more = if presented.len() > NAMES_SHOWN { " and others" } else { "" };
            let what = format!("is for {}{more}, not {}", names.join(", "), expected.to_str());
            (Cause::TlsNameMismatch, what)
        }
        NotValidForName | NotValidForNameContext { .. } => {
            (Cause::TlsNameMismatch, "does not name this host".into())
        }
        Revoked => (Cause::TlsUntrusted, "has been revoked".into()),
        other => (Cause::TlsUntrusted, format!("is not trusted: {other}")),
    };
    Failure::new(cause, format!("The certificate {what}"))
}

/// `example.com` from rustls's `DnsName("example.com")`.
fn bare(name: &str) -> &str {
    name.split_once('(').map_or(name, |(_, name)| name.trim_matches(['"', ')']))
}
