//! How an attempt fails.

use std::time::Duration;

use belfry_domain::secret::scrub;
use belfry_domain::text::{one_line, shorten};
use belfry_net::Failure;
use itertools::Itertools;
use url::{Position, Url};

const LONGEST_MESSAGE: usize = 300;
/// Shorter parts of a secret URL's path are words such as `hooks`, not credentials.
const SHORTEST_CREDENTIAL: usize = 8;

/// Once it leaves this crate, its message holds no secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub message: String,
    pub is_worth_retrying: bool,
    /// How long the service asked to be left alone.
    pub retry_after: Option<Duration>,
}

impl Error {
    pub fn permanent(message: impl ToString) -> Self {
        Self { message: message.to_string(), is_worth_retrying: false, retry_after: None }
    }

    pub(crate) fn passing(message: impl ToString) -> Self {
        Self { is_worth_retrying: true, ..Self::permanent(message) }
    }

    /// One short line without `secrets`. A server may echo any part of a secret URL.
    pub(crate) fn without(self, mut secrets: Vec<String>) -> Self {
        for url in secrets.iter().filter_map(|secret| Url::parse(secret).ok()).collect_vec() {
            let rest = &url[Position::BeforePath..];
            let parts = rest.split(['/', '?', '&', '=']).chain([rest]);
            let parts = parts.filter(|part| part.len() >= SHORTEST_CREDENTIAL);
            secrets.extend(parts.chain(url.password()).map(str::to_owned));
        }
        let line = one_line(&scrub(&self.message, &secrets));
        Self { message: shorten(&line, LONGEST_MESSAGE).into(), ..self }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self { is_worth_retrying: !failure.is_refusal(), ..Self::permanent(failure) }
    }
}
