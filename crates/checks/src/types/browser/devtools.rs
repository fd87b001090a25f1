//! The DevTools protocol: numbered calls and their replies, among events, over one WebSocket. It
//! connects to the host that the operator named, wherever the browser says that it is.

use belfry_domain::{Cause, Problems};
use belfry_net::{Failure, Host};
use futures_util::SinkExt;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;
use url::Url;

use crate::probe::Probe;
use crate::types::http::Client;
use crate::types::service::not_speaking;
use crate::types::websocket::{self, Socket};

const FIELD: &str = "browser_url";
/// An event holds a request's whole URL, which may be a `data:` one.
const LARGEST_MESSAGE: usize = 16 << 20;

pub(super) struct Browser {
    pub client: Client,
    /// Whether the URL is the WebSocket's own, and not where to ask for it.
    is_direct: bool,
}

impl Browser {
    pub fn new(text: &str) -> Result<Self, Problems> {
        let no_fields = [json!({})];
        if let Some(url) = websocket::as_http(text) {
            let client = Client::new((FIELD, url.as_str()), None, &no_fields)?;
            return Ok(Self { client, is_direct: true });
        }
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or_else(|| {
            Problems::one(FIELD, "must be a browser's http or ws URL, such as http://chromium:9222")
        })?;
        url.set_path(&format!("{}/json/version", url.path().trim_end_matches('/')));
        let mut client = Client::for_json((FIELD, url.as_str()), &no_fields)?;
        if url.scheme() == "http" && matches!(client.host(), Host::Name(_)) {
            // Chromium's debugging port refuses to be called by any other name.
            client = client.sending(&[("host", "localhost")]);
        }
        Ok(Self { client, is_direct: false })
    }

    pub async fn connect(&self, probe: &mut Probe<'_>) -> Result<Connection, Failure> {
        let mut uri = self.client.uri().clone();
        if !self.is_direct {
            let version = self.client.json(probe).await?;
            let named = version["webSocketDebuggerUrl"].as_str().and_then(|url| url.parse().ok());
            uri = named.ok_or_else(|| not_speaking("DevTools"))?;
        }
        let socket = websocket::upgrade(probe, &self.client, &uri, LARGEST_MESSAGE).await?;
        Ok(Connection { socket, calls: 0, session: None })
    }
}

pub(super) struct Connection {
    socket: Socket,
    calls: u64,
    /// The tab that calls are for, once there is one.
    pub session: Option<Value>,
}

/// A reply if it has an id, and else an event.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Incoming {
    pub id: Option<u64>,
    pub result: Value,
    pub error: Option<Value>,
    pub method: String,
    pub params: Value,
}

impl Connection {
    /// Returns the id that the reply will have.
    pub async fn send(&mut self, method: &str, params: Value) -> Result<u64, Failure> {
        self.calls += 1;
        let mut call = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            call["sessionId"] = session.clone();
        }
        self.socket.send(Message::text(call.to_string())).await.map_err(websocket::explain)?;
        Ok(self.calls)
    }

    pub async fn receive(&mut self) -> Result<Incoming, Failure> {
        let message = websocket::next_message(&mut self.socket).await?;
        // A page can put half of a surrogate pair in an event, which is then no JSON to Rust.
        Ok(serde_json::from_slice(&message).unwrap_or_default())
    }
}

impl Incoming {
    pub fn into_result(self, method: &str) -> Result<Value, Failure> {
        let Some(error) = self.error else { return Ok(self.result) };
        Err(Failure::new(Cause::ProtocolError, format!("{method} failed: {}", error["message"])))
    }
}
