//! One request and its reply, on a connection of their own. The connection is driven by the check
//! itself and not by a task, so it ends when the check does.

use std::pin::pin;

use belfry_domain::check::{Blindness, Phase};
use belfry_domain::{Cause, word_enum};
use belfry_net::tls::{HTTP_ANY, Protocols};
use belfry_net::{Failure, Family};
use bytes::Bytes;
use futures_util::future::{BoxFuture, join};
use futures_util::{FutureExt, StreamExt, stream};
use http::response::Parts;
use http::{HeaderMap, HeaderValue, Method, Response, StatusCode, Uri, header};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::client::conn::{http1, http2};
use hyper_util::rt::TokioIo;
use tokio::sync::mpsc;

use super::body::{Appetite, Reply};
use super::place::Place;
use super::proxy::Proxy;
use crate::probe::Probe;
use crate::security::Security;
use crate::stream::Stream;

/// As much as Chromium accepts.
const LARGEST_HEAD: usize = 256 * 1024;
const MOST_HEADERS: usize = 1000;

word_enum! {
    pub(super) enum Version {
        Auto = "auto",
        One = "1.1",
        Two = "2",
    }
}

/// Which bodies to read, and how far.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub appetite: Appetite,
    pub follows_redirects: bool,
}

impl Wanted {
    /// Where the reply leads, if it is a redirect that is to be followed.
    pub fn location(self, head: &Parts) -> Option<&HeaderValue> {
        let is_redirect = matches!(head.status.as_u16(), 301..=303 | 307 | 308);
        (is_redirect && self.follows_redirects).then(|| head.headers.get(header::LOCATION))?
    }
}

/// How a monitor's requests travel.
pub(super) struct Route {
    pub security: Security,
    pub family: Family,
    pub version: Version,
    pub proxy: Option<Proxy>,
}

pub(super) struct Request<'a> {
    pub place: &'a Place,
    pub method: Method,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub version: Version,
    /// Whether the client certificate may be shown there.
    pub is_trusted: bool,
}

impl Route {
    pub async fn exchange(
        &self,
        probe: &mut Probe<'_>,
        mut request: Request<'_>,
        wanted: Wanted,
    ) -> Result<Reply, Failure> {
        probe.status_code = None;
        let (stream, is_http2) = self.open(probe, &request).await?;
        probe.enter(Phase::Ttfb);
        let forwarder = self.proxy.as_ref().filter(|proxy| proxy.forwards(request.place));
        if let Some(login) = forwarder.and_then(Proxy::authorization) {
            request.headers.insert(header::PROXY_AUTHORIZATION, login);
        }
        let reply = if is_http2 {
            Box::pin(over_http2(probe, stream, request.for_http2(), wanted)).await?
        } else {
            over_http1(probe, stream, request.for_http1(forwarder.is_some()), wanted).await?
        };
        if forwarder.is_some() && reply.head.status == StatusCode::PROXY_AUTHENTICATION_REQUIRED {
            return Err(Failure::blind(Blindness::NotPermitted, "The proxy wants another login"));
        }
        Ok(reply)
    }

    /// The stream, and whether it speaks HTTP/2.
    async fn open(
        &self,
        probe: &mut Probe<'_>,
        request: &Request<'_>,
    ) -> Result<(Stream, bool), Failure> {
        let Request { place, version, is_trusted, .. } = *request;
        let stream = match &self.proxy {
            Some(proxy) => Box::pin(proxy.open(probe, self, place)).await?,
            None => Stream::new(probe.connect(&place.endpoint, self.family).await?),
        };
        if !place.is_secure {
            let is_forwarded = self.proxy.as_ref().is_some_and(|proxy| proxy.forwards(place));
            return Ok((stream, version == Version::Two && !is_forwarded));
        }
        let protocols: Protocols = if version == Version::One { &[b"http/1.1"] } else { HTTP_ANY };
        let tls = if is_trusted { &self.security.tls } else { &self.security.tls.anonymous() };
        let stream = probe.secure(stream, tls, &place.endpoint.host, protocols).await?;
        let is_http2 = stream.get_ref().1.alpn_protocol() == Some(b"h2");
        if version == Version::Two && !is_http2 {
            return Err(Failure::new(Cause::ProtocolError, "The server does not offer HTTP/2"));
        }
        Ok((Stream::new(stream), is_http2))
    }
}

impl Request<'_> {
    pub fn for_http1(mut self, is_forwarded: bool) -> http::Request<Full<Bytes>> {
        let whole = &self.place.uri;
        let authority = whole.authority().map_or("", |authority| authority.as_str());
        let host = || HeaderValue::from_str(authority).expect("an authority is fit for a header");
        self.headers.entry(header::HOST).or_insert_with(host);
        // The side that closes first holds the port for a minute, and Belfry has few to spare.
        self.headers.entry(header::CONNECTION).or_insert(HeaderValue::from_static("close"));
        let path = whole.path_and_query().filter(|_| !is_forwarded);
        let uri = path.map_or_else(|| whole.clone(), |path| path.clone().into());
        self.to(uri)
    }

    fn for_http2(mut self) -> http::Request<Full<Bytes>> {
        let mut uri = self.place.uri.clone().into_parts();
        let host = self.headers.remove(header::HOST);
        uri.authority = host.and_then(|host| host.as_bytes().try_into().ok()).or(uri.authority);
        self.to(Uri::from_parts(uri).expect("the parts of a whole URL"))
    }

    fn to(mut self, uri: Uri) -> http::Request<Full<Bytes>> {
        if [Method::POST, Method::PUT, Method::PATCH].contains(&self.method) {
            // Some servers want a length even when there is no body.
            self.headers.insert(header::CONTENT_LENGTH, self.body.len().into());
        }
        let mut request = http::Request::new(Full::new(self.body));
        *request.method_mut() = self.method;
        *request.uri_mut() = uri;
        *request.headers_mut() = self.headers;
        request
    }
}

pub(super) async fn over_http1(
    probe: &mut Probe<'_>,
    stream: Stream,
    request: http::Request<Full<Bytes>>,
    wanted: Wanted,
) -> Result<Reply, Failure> {
    let handshake = http1::Builder::new()
        .title_case_headers(true)
        .allow_spaces_after_header_name_in_responses(true)
        .allow_obsolete_multiline_headers_in_responses(true)
        .ignore_invalid_headers_in_responses(true)
        .max_headers(MOST_HEADERS)
        .max_buf_size(LARGEST_HEAD)
        .handshake(TokioIo::new(stream));
    let (mut sender, connection) = handshake.await.map_err(explain)?;
    alongside(connection, receive(probe, sender.send_request(request), wanted)).await
}

async fn over_http2(
    probe: &mut Probe<'_>,
    mut stream: Stream,
    request: http::Request<Full<Bytes>>,
    wanted: Wanted,
) -> Result<Reply, Failure> {
    let first_failure = stream.first_failure();
    let (executor, mut jobs) = mpsc::unbounded_channel();
    let jobs = stream::poll_fn(|context| jobs.poll_recv(context))
        .for_each_concurrent(None, |job| job)
        .boxed();
    let handshake = http2::Builder::new(Inline(executor))
        .max_header_list_size(LARGEST_HEAD as u32)
        .handshake(TokioIo::new(stream));
    let (mut sender, connection) = handshake.await.map_err(explain)?;
    let reply = receive(probe, sender.send_request(request), wanted);
    let reply = alongside(join(connection, jobs), reply).await;
    reply.map_err(|failure| first_failure.get().cloned().unwrap_or(failure))
}

/// Hands what hyper would spawn back to the check.
#[derive(Clone)]
struct Inline(mpsc::UnboundedSender<BoxFuture<'static, ()>>);

impl<F: Future<Output = ()> + Send + 'static> hyper::rt::Executor<F> for Inline {
    fn execute(&self, job: F) {
        self.0.send(Box::pin(job)).ok();
    }
}

/// Does `work` while driving `connection`, whose errors reach the work through hyper.
pub(crate) async fn alongside<T>(connection: impl Future, work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    tokio::select! {
        biased;
        _ = connection => work.await,
        done = &mut work => done,
    }
}

async fn receive(
    probe: &mut Probe<'_>,
    response: impl Future<Output = hyper::Result<Response<Incoming>>>,
    wanted: Wanted,
) -> Result<Reply, Failure> {
    let (head, body) = response.await.map_err(explain)?.into_parts();
    probe.enter(Phase::Transfer);
    probe.status_code = Some(head.status.as_u16());
    let appetite = wanted.location(&head).map_or(wanted.appetite, |_| Appetite::Nothing);
    Ok(Reply::read(head, body, appetite, probe.deadline).await)
}

pub(super) fn explain(error: hyper::Error) -> Failure {
    if error.is_parse_too_large() {
        let message = format!("The reply's headers exceed 256 KiB, or number over {MOST_HEADERS}");
        return Failure::new(Cause::ProtocolError, message);
    }
    if error.is_parse() {
        return Failure::new(Cause::ProtocolError, format!("The reply is not valid HTTP: {error}"));
    }
    let failure = Failure::of_exchange(&error);
    let is_hang_up = error.is_incomplete_message() || error.is_canceled() || error.is_closed();
    if is_hang_up && failure.outcome.cause() == Some(Cause::ProtocolError) {
        return Failure::new(Cause::ConnectionReset, "The server closed the connection early");
    }
    failure
}
