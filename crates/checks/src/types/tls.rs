//! Passes when a port completes a TLS handshake with a certificate that is trusted.

use belfry_domain::{Address, Problems};
use belfry_net::{Endpoint, Family, Host};
use futures_util::future::poll_immediate;
use tokio::io::AsyncWriteExt;

use super::tcp::DialFields;
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol, Recipient};
use crate::security::{Security, TlsFields};

const DEFAULT_PORT: u16 = 443;

struct Handshake {
    endpoint: Endpoint,
    family: Family,
    security: Security,
}

pub(super) fn prepare(
    target: &Address,
    (dial, tls): &(DialFields, TlsFields),
) -> Result<Prepared, Problems> {
    let endpoint = Endpoint::parse(target.expose(), Some(DEFAULT_PORT))
        .ok_or_else(|| Problems::one("target", "must be a host, with a port unless it is 443"))?;
    let family = dial.family_for(&endpoint.host)?;
    Ok(Prepared::polled(Handshake { endpoint, family, security: tls.prepare()? }))
}

impl Protocol for Handshake {
    fn host(&self) -> &Host {
        &self.endpoint.host
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let stream = probe.connect(&self.endpoint, self.family).await?;
            let mut stream = probe.secure(stream, &self.security.tls, self.host(), &[]).await?;
            // Saying goodbye keeps an error out of the server's log, and cannot fail the check.
            poll_immediate(stream.shutdown()).await;
            Ok(())
        })
    }

    fn recipients(&self) -> Vec<Recipient> {
        vec![self.security.recipient("target", &self.endpoint, true)]
    }
}
