//! Talking over a connection. However a server talks, a check reads a bounded amount of it.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use belfry_domain::Cause;
use belfry_net::Failure;
use bytes::BytesMut;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, ReadBuf};
use tokio::net::TcpStream;
use tokio::net::tcp::OwnedReadHalf;

use super::hung_up;
use crate::stream::Stream;

const MOST_BYTES: usize = 1 << 20;
const READ_SIZE: usize = 4096;

pub(crate) struct Wire {
    stream: Stream,
    unread: BytesMut,
}

impl Wire {
    pub fn new(stream: Stream) -> Self {
        Self { stream, unread: BytesMut::new() }
    }

    /// Drops what is unread, so that nothing sent before TLS is taken for what came through it.
    pub fn into_stream(self) -> Stream {
        self.stream
    }

    pub async fn send(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        send(&mut self.stream, bytes).await
    }

    /// Reads until `decode` can take one whole message from the start of what is unread.
    pub async fn receive<T>(
        &mut self,
        mut decode: impl FnMut(&mut BytesMut) -> Result<Option<T>, Failure>,
    ) -> Result<T, Failure> {
        loop {
            if let Some(message) = decode(&mut self.unread)? {
                return Ok(message);
            }
            self.unread.reserve(READ_SIZE);
            let read = self.stream.read_buf(&mut self.unread).await;
            if read.map_err(|error| Failure::of_exchange(&error))? == 0 {
                return Err(hung_up());
            }
        }
    }

    pub async fn exactly(&mut self, count: usize) -> Result<BytesMut, Failure> {
        self.receive(|unread| Ok((unread.len() >= count).then(|| unread.split_to(count)))).await
    }

    /// Without its line break.
    pub async fn line(&mut self) -> Result<String, Failure> {
        let mut searched = 0;
        let line = self.receive(|unread| {
            let from = std::mem::replace(&mut searched, unread.len());
            let end = unread[from..].iter().position(|byte| *byte == b'\n');
            Ok(end.map(|end| unread.split_to(from + end + 1)))
        });
        Ok(String::from_utf8_lossy(&line.await?).trim_end().to_owned())
    }
}

pub(crate) async fn send(stream: &mut Stream, bytes: &[u8]) -> Result<(), Failure> {
    stream.write_all(bytes).await.map_err(|error| Failure::of_exchange(&error))?;
    stream.flush().await.map_err(|error| Failure::of_exchange(&error))
}

/// Bounds what any library that is handed the stream can be made to hold.
pub(super) fn capped(stream: TcpStream) -> Stream {
    let (reader, writer) = stream.into_split();
    Stream::new(tokio::io::join(Capped { reader, read: 0 }, writer))
}

struct Capped {
    reader: OwnedReadHalf,
    read: usize,
}

impl AsyncRead for Capped {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        if self.read > MOST_BYTES {
            let message = "The server sent more than the 1 MiB that Belfry reads";
            return Poll::Ready(Err(io::Error::other(Failure::new(Cause::ProtocolError, message))));
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.reader).poll_read(context, buffer))?;
        self.read += buffer.filled().len() - before;
        Poll::Ready(Ok(()))
    }
}
