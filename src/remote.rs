//! Reaching a Belfry that runs elsewhere, with a token from the environment.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use belfry_domain::Secret;
use belfry_net::{Chooser, Network, Policy};
use reqwest::{Client, Method, RequestBuilder, Response};
use url::{Host, Url};

use crate::data;

const PATIENCE: Duration = Duration::from_secs(60);

/// Follows no redirects, so the token goes only where it was sent.
pub struct Remote {
    /// Without a closing slash.
    pub base: String,
    client: Client,
    token: Secret,
}

impl Remote {
    /// The token is the first of `variables` that is set.
    pub fn new(url: &str, variables: &[&str]) -> Result<Self> {
        let url =
            Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.context("the URL must start with http:// or https://")?;
        ensure!(
            url.username().is_empty() && url.password().is_none(),
            "the URL must not hold a login"
        );
        let token = variables.iter().find_map(|variable| data::secret(variable));
        let token = token.with_context(|| format!("set {} to a token", variables[0]))?;

        let is_this_machine = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        let origin = url.origin().ascii_serialization();
        if url.scheme() == "http" && !is_this_machine {
            eprintln!("belfry: warning: {origin} is plain http, so the token travels unencrypted");
        }
        let client =
            Network::new(Policy::default()).http(Chooser::Operator).client_for(&url)?.clone();
        Ok(Self { base: origin + url.path().trim_end_matches('/'), client, token })
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}{path}", self.base));
        request.bearer_auth(self.token.expose()).timeout(PATIENCE)
    }
}

/// Fails past `largest` bytes.
pub async fn read(mut response: Response, largest: usize) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > largest {
            bail!("the reply is larger than {} MiB", largest >> 20);
        }
        body.extend(chunk);
    }
    Ok(body)
}
