//! What went wrong on the way to a server, and whose trouble it is.

use std::error::Error;
use std::{io, iter};

use belfry_domain::Cause;
use belfry_domain::check::{Blindness, Outcome};

/// Its message is a sentence for an operator, and holds no URL.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    /// Never `Passed`.
    pub outcome: Outcome,
    pub message: String,
}

impl Failure {
    /// The other side's trouble.
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { outcome: Outcome::Failed(cause), message: message.into() }
    }

    /// Belfry's own trouble.
    pub fn blind(blindness: Blindness, message: impl Into<String>) -> Self {
        Self { outcome: Outcome::Blind(blindness), message: message.into() }
    }

    /// Whether the address is not allowed, so that trying again is pointless.
    pub fn is_refusal(&self) -> bool {
        self.outcome == Outcome::Blind(Blindness::NotPermitted)
    }

    /// The same failure, met while doing something that `context` names.
    pub fn within(self, context: &str) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    /// For trouble with something that Belfry looks through, which says nothing of the target.
    pub fn on_the_way(self) -> Self {
        match self.outcome.cause() {
            Some(_) => Self::blind(Blindness::Fault, self.message),
            None => self,
        }
    }

    /// Explains an error of any protocol on a connection by what lies beneath it.
    pub fn of_exchange(error: &(dyn Error + 'static)) -> Self {
        let known = causes(error).find_map(|cause| {
            (cause.downcast_ref::<Self>().cloned())
                .or_else(|| cause.downcast_ref().map(crate::tls::explain))
                .or_else(|| cause.downcast_ref().and_then(Self::of_socket))
        });
        known.unwrap_or_else(|| {
            let root = causes(error).last().unwrap_or(error);
            Self::new(Cause::ProtocolError, format!("The reply could not be read: {root}"))
        })
    }

    fn of_socket(error: &io::Error) -> Option<Self> {
        use io::ErrorKind::*;
        let (cause, message) = match error.kind() {
            ConnectionRefused => (Cause::ConnectionRefused, "The connection was refused"),
            ConnectionReset | ConnectionAborted | BrokenPipe | NotConnected => {
                (Cause::ConnectionReset, "The server reset the connection")
            }
            UnexpectedEof => (Cause::ConnectionReset, "The server closed the connection early"),
            HostUnreachable | NetworkUnreachable => (Cause::Unreachable, "The host is unreachable"),
            TimedOut => (Cause::ResponseTimeout, "The connection timed out"),
            _ => return crate::dial::shortage(error),
        };
        Some(Self::new(cause, message))
    }
}

/// `error` and all beneath it. An I/O error's `source` skips the error that it wraps.
fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error), |error| match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as _),
        None => (*error).source(),
    })
}
