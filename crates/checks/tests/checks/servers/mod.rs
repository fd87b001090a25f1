//! Servers that last as long as the test's runtime.

pub mod dns;
pub mod tls;

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use axum::Router;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};

pub const OK: &str = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

/// Hands each connection to `handle`.
pub async fn raw<F: Future<Output: Send> + Send + 'static>(
    handle: impl Fn(TcpStream) -> F + Send + 'static,
) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(handle(stream));
        }
    });
    address
}

/// One request, with its body.
pub async fn read_request(stream: &mut (impl AsyncRead + Unpin)) -> String {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        let Ok(byte) = stream.read_u8().await else { return head };
        head.push(byte.into());
    }
    let length = head.lines().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    stream.read_exact(&mut body).await.unwrap();
    head + str::from_utf8(&body).unwrap()
}

/// Answers each request with the bytes that a function makes of it, and hangs up.
pub struct Scripted {
    pub address: SocketAddr,
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Scripted {
    pub async fn start<R: Into<Vec<u8>>>(
        script: impl Fn(&str) -> R + Send + Sync + 'static,
    ) -> Self {
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let shared = Arc::new((script, requests.clone()));
        let address = raw(move |mut stream| {
            let shared = shared.clone();
            async move {
                let request = read_request(&mut stream).await;
                let reply = shared.0(&request).into();
                shared.1.lock().unwrap().push(request);
                stream.write_all(&reply).await
            }
        })
        .await;
        Self { address, url: format!("http://{address}/"), requests }
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

/// The URL of a server that always answers with `reply`.
pub async fn replying(reply: impl Into<Vec<u8>>) -> String {
    let reply = reply.into();
    Scripted::start(move |_| reply.clone()).await.url
}

/// A whole reply. Each of `headers` ends with a line break.
pub fn reply(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let length = body.as_ref().len();
    let head = format!("HTTP/1.1 {status} X\r\n{headers}Content-Length: {length}\r\n\r\n");
    [head.as_bytes(), body.as_ref()].concat()
}

pub fn redirect(status: u16, to: &str) -> Vec<u8> {
    reply(status, &format!("Location: {to}\r\n"), "")
}

/// Answers with the HTTP version and the authority that it was asked by.
pub fn version_echo() -> Router {
    Router::new().fallback(async |request: axum::extract::Request| {
        format!("{:?} {}", request.version(), request.uri().host().unwrap_or("-"))
    })
}

/// A port that refuses connections for as long as the socket is held.
pub fn closed_port() -> (TcpSocket, SocketAddr) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

/// A port that ignores attempts to connect, because its queue is full.
pub async fn deaf_port(at: SocketAddr) -> (impl Sized, SocketAddr) {
    let socket = if at.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }.unwrap();
    socket.bind(at).unwrap();
    let listener = socket.listen(0).unwrap();
    let address = listener.local_addr().unwrap();
    ((TcpStream::connect(address).await.unwrap(), listener), address)
}
