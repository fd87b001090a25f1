//! A connection, whatever layers of TLS and tunnels it is made of.

use std::io::{self};
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};

use belfry_net::Failure;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

trait Duplex: AsyncRead + AsyncWrite + Send {}
impl<T: AsyncRead + AsyncWrite + Send> Duplex for T {}

/// A struct and not an alias, since the compiler cannot prove a future `Send` when a library's
/// type in it is generic over a bare `dyn`.
pub(crate) struct Stream {
    inner: Pin<Box<dyn Duplex>>,
    first_failure: Option<Arc<OnceLock<Failure>>>,
}

impl Stream {
    pub fn new(stream: impl AsyncRead + AsyncWrite + Send + 'static) -> Self {
        Self { inner: Box::pin(stream), first_failure: None }
    }

    /// Why reading first failed, for a library that passes on no more than an error's text.
    pub fn first_failure(&mut self) -> Arc<OnceLock<Failure>> {
        self.first_failure.get_or_insert_default().clone()
    }
}

impl AsyncRead for Stream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let read = self.inner.as_mut().poll_read(context, buffer);
        if let (Poll::Ready(Err(error)), Some(first)) = (&read, &self.first_failure) {
            first.get_or_init(|| Failure::of_exchange(error));
        }
        read
    }
}

impl AsyncWrite for Stream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.inner.as_mut().poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.inner.as_mut().poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.inner.as_mut().poll_shutdown(context)
    }
}
