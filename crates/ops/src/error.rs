//! How an operation fails. Every message is fit for its caller to read.

use std::fmt::Display;

use belfry_domain::Problems;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input cannot be read at all.
    #[error("{0}")]
    BadRequest(String),
    #[error("a valid token is needed; this one is missing, revoked or expired")]
    Unauthorized,
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    NotFound(String),
    /// The input is valid, but not as things stand.
    #[error("{0}")]
    Conflict(String),
    #[error(transparent)]
    Invalid(#[from] Problems),
    /// Something outside Belfry failed.
    #[error("{0}")]
    Upstream(String),
    #[error(transparent)]
    Store(#[from] belfry_store::Error),
}

impl Error {
    pub fn invalid(field: &str, reason: impl Into<String>) -> Self {
        Problems::one(field, reason).into()
    }

    /// The same error, seen from the input that holds the faulty one at `parent`.
    pub fn under(self, parent: &str) -> Self {
        match self {
            Self::Invalid(problems) => problems.under(parent).into(),
            other => other,
        }
    }
}

pub trait Found<T> {
    /// The value, or else "there is no `what` `id`".
    fn found(self, what: &str, id: impl Display) -> Result<T>;
}

impl<T> Found<T> for Option<T> {
    fn found(self, what: &str, id: impl Display) -> Result<T> {
        self.ok_or_else(|| Error::NotFound(format!("there is no {what} {id}")))
    }
}
