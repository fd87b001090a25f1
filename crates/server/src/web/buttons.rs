//! Routes for buttons that call one operation. Its input is the route's path and query, as in REST.

use axum::extract::RawPathParams;
use axum::routing::{MethodRouter, post};
use belfry_ops::{About, Error, Operation, Ops};
use serde_json::Value;

use super::guard::Outcome;
use super::notice::Notice;
use super::show::Sentence;
use super::visit::Visit;

/// Stays on the screen that holds the button.
pub fn button<O: Operation>(said: &'static str) -> MethodRouter<Ops> {
    route(O::ABOUT, said, None)
}

/// For a button after which its screen is gone.
pub fn button_to<O: Operation>(to: &'static str, said: &'static str) -> MethodRouter<Ops> {
    route(O::ABOUT, said, Some(to))
}

fn route(about: About, said: &'static str, to: Option<&'static str>) -> MethodRouter<Ops> {
    post(async move |path: RawPathParams, visit: Visit| -> Outcome {
        let scalar = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
        let given = visit.query.iter().chain(&path);
        let input = given.map(|(name, text)| (name.to_owned(), scalar(text))).collect();
        Ok(match (visit.call(about, input).await, to) {
            (Ok(_), Some(to)) => visit.done(to, said),
            (Ok(_), None) => visit.tell_back(Notice::good(said)),
            (Err(error), _) => visit.tell_back(refusal(error)?),
        })
    })
}

/// An error that is best told on the screen where it happened.
pub fn refusal(error: Error) -> Result<Notice, Error> {
    match error {
        Error::Conflict(_) | Error::Invalid(_) | Error::Upstream(_) => {
            Ok(Notice::bad(error.to_string().sentence()))
        }
        other => Err(other),
    }
}
