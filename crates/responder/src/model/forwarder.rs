//! The model library reads a reply to its end, however long, and has no place to put a limit. So
//! it is pointed at this door on loopback, which is open for one question and passes it on through
//! `net`, where every other reply is capped too.

use std::io;
use std::net::Ipv4Addr;
use std::time::Duration;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::header::{ACCEPT_ENCODING, CONNECTION, HOST};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use belfry_net::{Outbound, random};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

/// Marks a reply that is not the provider's. Its body completes the sentence "the model …".
pub const FAILED: &str = "belfry-forwarding-failed";

/// Closes when dropped.
pub struct Forwarder {
    /// Stands for the provider's. Its path is secret, which keeps this machine's other users out.
    pub base_url: String,
    _serving: AbortOnDropHandle<io::Result<()>>,
}

#[derive(Clone)]
struct Onward {
    http: Outbound,
    base_url: Url,
    patience: Duration,
}

impl Forwarder {
    pub async fn open(http: &Outbound, to: &Url, patience: Duration) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let secret = random::token(32);
        let base_url = format!("http://{}/{secret}/", listener.local_addr()?);
        let onward = Onward { http: http.clone(), base_url: to.clone(), patience };
        let door = Router::new().route(&format!("/{secret}/{{*path}}"), post(forward));
        let serving = tokio::spawn(axum::serve(listener, door.with_state(onward)).into_future());
        Ok(Self { base_url, _serving: AbortOnDropHandle::new(serving) })
    }
}

async fn forward(
    State(Onward { http, base_url: mut url, patience }): State<Onward>,
    Path(path): Path<String>,
    mut headers: HeaderMap,
    body: Bytes,
) -> impl IntoResponse {
    url.set_path(&format!("{}{path}", url.path()));
    headers.remove(HOST);
    headers.remove(ACCEPT_ENCODING);
    let request = http.post(url.as_str()).headers(headers).body(body).timeout(patience);
    let reply = match http.send(request).await {
        Ok(reply) if reply.is_whole => (reply.status, reply.headers, reply.body).into_response(),
        Ok(_) => failed("sent a reply that broke off, or is larger than 1 MiB".into()),
        Err(failure) => failed(format!("could not be reached: {failure}")),
    };
    ([(CONNECTION, "close")], reply)
}

fn failed(how: String) -> Response {
    (StatusCode::BAD_GATEWAY, [(FAILED, "true")], how).into_response()
}
