//! The HTTP client for alerts, webhooks and other services' APIs. It obeys the address policy,
//! follows no redirect, uses no proxy, caps replies, and keeps URLs out of its errors.

use std::net::SocketAddr;
use std::time::{Duration, SystemTime};

use belfry_domain::check::Blindness;
use belfry_domain::{Cause, Time};
use bytes::Bytes;
use http::{HeaderMap, Method, StatusCode, header};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, RequestBuilder, redirect};
use tokio::time::Instant;
use url::Url;

use crate::{Chooser, Endpoint, Failure, Family, Host, Network, Policy, tls};

const LOOKUP_TIMEOUT: Duration = Duration::from_secs(8);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
const LARGEST_REPLY: usize = 1 << 20;

#[derive(Clone)]
pub struct Outbound {
    client: Client,
    policy: Policy,
    chooser: Chooser,
}

#[derive(Debug, Clone)]
pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// The first MiB.
    pub body: Bytes,
    /// Whether `body` is all of it.
    pub is_whole: bool,
}

impl Outbound {
    pub(crate) fn new(network: Network, chooser: Chooser) -> Self {
        let policy = network.policy();
        let client = Client::builder()
            .tls_backend_preconfigured(tls::client_config(tls::HTTP_ANY))
            .dns_resolver(Permitted { network, chooser })
            .redirect(redirect::Policy::none())
            .no_proxy()
            .connect_timeout(CONNECT_TIMEOUT)
            .user_agent(concat!("Belfry/", env!("CARGO_PKG_VERSION")))
            .build()
            .expect("the client's settings are fixed and valid");
        Self { client, policy, chooser }
    }

    /// Starts a request for [`send`](Self::send). It has 30 seconds unless given a `timeout`.
    pub fn request(&self, method: Method, url: &str) -> RequestBuilder {
        self.client.request(method, url).timeout(REQUEST_TIMEOUT)
    }

    pub fn get(&self, url: &str) -> RequestBuilder {
        self.request(Method::GET, url)
    }

    pub fn post(&self, url: &str) -> RequestBuilder {
        self.request(Method::POST, url)
    }

    /// Any status is a reply. So is one whose body breaks off, since the server has acted by then.
    pub async fn send(&self, request: RequestBuilder) -> Result<Reply, Failure> {
        let request = request.build().map_err(explain)?;
        let mut response =
            self.client_for(request.url())?.execute(request).await.map_err(explain)?;
        let mut body = Vec::new();
        let is_whole = loop {
            match response.chunk().await {
                Ok(Some(chunk)) => body.extend_from_slice(&chunk),
                end => break end.is_ok(),
            }
            if body.len() > LARGEST_REPLY {
                body.truncate(LARGEST_REPLY);
                break false;
            }
        };
        let headers = std::mem::take(response.headers_mut());
        Ok(Reply { status: response.status(), headers, body: body.into(), is_whole })
    }

    /// The bare client, for a library that sends its own requests to `url`. The caller sets the
    /// deadline. The URL is needed because one with an IP address never reaches the resolver.
    pub fn client_for(&self, url: &Url) -> Result<&Client, Failure> {
        let endpoint = Endpoint::of_url(url).filter(|_| matches!(url.scheme(), "http" | "https"));
        match endpoint.ok_or_else(invalid)?.host {
            Host::Ip(ip) => self.policy.permit(ip, self.chooser).map(|()| &self.client),
            Host::Name(_) => Ok(&self.client),
        }
    }
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// How long `Retry-After` asks to wait, whether it gives seconds or a date.
    pub fn retry_after(&self, now: Time) -> Option<Duration> {
        let value = self.headers.get(header::RETRY_AFTER)?.to_str().ok()?.trim();
        if let Ok(seconds) = value.parse() {
            return Duration::try_from_secs_f64(seconds).ok();
        }
        let date = httpdate::parse_http_date(value).ok()?;
        Some((Time::EPOCH + date.duration_since(SystemTime::UNIX_EPOCH).ok()?).since(now))
    }
}

fn invalid() -> Failure {
    Failure::blind(Blindness::NotPermitted, "The request's URL or one of its headers is not valid")
}

fn explain(error: reqwest::Error) -> Failure {
    match (error.is_builder(), error.is_timeout(), error.is_connect()) {
        (true, ..) => invalid(),
        (_, true, true) => Failure::new(Cause::ConnectTimeout, "No connection was made in time"),
        (_, true, false) => Failure::new(Cause::ResponseTimeout, "No reply came in time"),
        _ => Failure::of_exchange(&error.without_url()),
    }
}

#[derive(Clone)]
struct Permitted {
    network: Network,
    chooser: Chooser,
}

impl Resolve for Permitted {
    fn resolve(&self, name: Name) -> Resolving {
        let Self { network, chooser } = self.clone();
        Box::pin(async move {
            let host = Host::parse(name.as_str()).ok_or_else(invalid)?;
            let deadline = Instant::now() + LOOKUP_TIMEOUT;
            let addresses = network.resolve(&host, chooser, Family::Auto, deadline).await?;
            Ok(Box::new(addresses.into_iter().map(|ip| SocketAddr::new(ip, 0))) as Addrs)
        })
    }
}
