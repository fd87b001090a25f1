//! Passes when a server upgrades to a WebSocket and, if there is a payload or an expectation, sends
//! a message.

use belfry_domain::{Address, Cause, Problems};
use belfry_net::{Failure, Host};
use futures_util::{SinkExt, StreamExt};
use http::{Uri, header};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Bytes, Error, Message};
use url::Url;

use super::http::{Client, HeaderFields, Login, of_status};
use super::service::{self, Expectation, Payload, PayloadFields, ServiceFields, ValueFields};
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol, Recipient};
use crate::stream::Stream;

const LARGEST_MESSAGE: usize = 1 << 20;
const READ_SIZE: usize = 16 * 1024;

pub(super) type Socket = WebSocketStream<Stream>;

struct Websocket {
    client: Client,
    payload: Payload,
    expectation: Expectation,
}

pub(super) fn prepare(
    target: &Address,
    ((payload, value), (headers, (login, (dial, tls)))): &(
        (PayloadFields, ValueFields),
        (HeaderFields, ServiceFields),
    ),
) -> Result<Prepared, Problems> {
    let url = as_http(target.expose()).ok_or_else(|| {
        Problems::one("target", "must be a ws or wss URL, such as wss://example.com/socket")
    })?;
    let login = login.over(Login::of_url(&url))?;
    let client = Client::new(("target", url.as_str()), login, &(headers, dial, tls))?;
    dial.family_for(client.host())?;
    let (payload, expectation) = (payload.prepare()?, value.prepare()?);
    Ok(Prepared::polled(Websocket { client, payload, expectation }))
}

/// The URL that a `ws` or `wss` one asks to upgrade.
pub(super) fn as_http(text: &str) -> Option<Url> {
    let mut url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "ws" | "wss"))?;
    url.set_scheme(if url.scheme() == "ws" { "http" } else { "https" }).ok()?;
    Some(url)
}

impl Protocol for Websocket {
    fn host(&self) -> &Host {
        self.client.host()
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let mut socket =
                upgrade(probe, &self.client, self.client.uri(), LARGEST_MESSAGE).await?;
            let Payload { bytes, is_binary } = &self.payload;
            if !bytes.is_empty() {
                let message = match is_binary {
                    true => Message::binary(bytes.clone()),
                    false => Message::text(self.payload.text_of(bytes)),
                };
                socket.send(message).await.map_err(explain)?;
            }
            let mut reply = None;
            if !bytes.is_empty() || self.expectation.is_set() {
                reply = Some(self.payload.text_of(&next_message(&mut socket).await?));
            }
            let goodbye = CloseFrame { code: CloseCode::Normal, reason: "".into() };
            service::farewell(probe, socket.close(Some(goodbye))).await;
            self.expectation.judge(probe, reply.as_deref())
        })
    }

    fn recipients(&self) -> Vec<Recipient> {
        self.client.recipients()
    }

    fn refine_secrets(&self, secrets: &mut Vec<String>) {
        self.client.refine_secrets(secrets);
    }
}

/// Opens a WebSocket at the path of `uri` on the client's host, with the client's headers.
pub(super) async fn upgrade(
    probe: &mut Probe<'_>,
    client: &Client,
    uri: &Uri,
    largest_message: usize,
) -> Result<Socket, Failure> {
    let authority = client.uri().authority().expect("a place has a host");
    let path = uri.path_and_query().map_or("/", |path| path.as_str());
    let mut request = format!("ws://{authority}{path}").into_client_request().map_err(explain)?;
    request.headers_mut().extend(client.headers().clone());
    // Nothing here would decompress the page that explains a refusal.
    request.headers_mut().remove(header::ACCEPT_ENCODING);
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_SIZE)
        .max_message_size(Some(largest_message))
        .max_frame_size(Some(largest_message));
    let stream = client.open(probe).await?;
    match tokio_tungstenite::client_async_with_config(request, stream, Some(config)).await {
        Ok((socket, _)) => Ok(socket),
        Err(Error::Http(response)) => {
            probe.enter(None);
            probe.status_code = Some(response.status().as_u16());
            Err(of_status(response.status()).within("The server did not upgrade to a WebSocket"))
        }
        Err(error) => Err(explain(error)),
    }
}

/// The next message that holds data.
pub(super) async fn next_message(socket: &mut Socket) -> Result<Bytes, Failure> {
    loop {
        match socket.next().await.ok_or_else(service::hung_up)?.map_err(explain)? {
            Message::Close(Some(CloseFrame { code, reason })) => {
                let message = format!("The server closed the WebSocket with {code} {reason}");
                return Err(Failure::new(Cause::ConnectionReset, message.trim_end()));
            }
            data @ (Message::Text(_) | Message::Binary(_)) => return Ok(data.into_data()),
            _ => {}
        }
    }
}

pub(super) fn explain(error: Error) -> Failure {
    use ProtocolError::{HandshakeIncomplete, ResetWithoutClosingHandshake};
    match error {
        Error::Protocol(HandshakeIncomplete | ResetWithoutClosingHandshake) => service::hung_up(),
        error => Failure::of_exchange(&error),
    }
}
