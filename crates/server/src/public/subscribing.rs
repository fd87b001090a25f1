//! The sign-up form, and the links in subscribers' mail.

use axum::response::Response;
use belfry_domain::id::ComponentId;
use belfry_domain::time::MINUTE;
use belfry_ops::Error;
use belfry_ops::subscribers::{SignUp, SubscriberKind};
use belfry_pages::Dialog;
use http::{Method, StatusCode};

use super::Front;
use super::tries::Tries;
use super::visit::{Visit, parameter};

pub fn allowance() -> Tries {
    Tries::new(10 * MINUTE, 10, 500)
}

impl Front {
    pub(super) async fn sign_up(&self, visit: &Visit<'_>) -> Response {
        if let Err(wait) = self.sign_ups.admit(visit, false) {
            return visit.too_many_tries(wait);
        }
        let (kind, address) = match visit.fields("webhook").next() {
            Some(url) => (SubscriberKind::Webhook, url),
            None => (SubscriberKind::Email, visit.fields("email").next().unwrap_or_default()),
        };
        let components = visit.fields("component").map(|id| id.parse().map(ComponentId)).collect();
        let Ok(components) = components else {
            return visit.dialog(StatusCode::UNPROCESSABLE_ENTITY, Dialog::BadAddress, None);
        };
        let snapshot = &visit.edition.publication.snapshot;
        match self.ops.sign_up(snapshot, SignUp { kind, address, components }).await {
            Ok(None) => visit.dialog(StatusCode::OK, Dialog::CheckInbox, None),
            Ok(Some(secret)) => {
                visit.dialog(StatusCode::OK, Dialog::AwaitApproval, Some(secret.expose()))
            }
            Err(error) => refusal(visit, error, Dialog::Missing),
        }
    }

    /// Only a POST acts, because mail scanners follow every link that they see.
    pub(super) async fn follow_link(&self, visit: &Visit<'_>) -> Response {
        let (page, token) = (visit.page().id, parameter(visit.head, "token").unwrap_or_default());
        let outcome = match (visit.path == "confirm", visit.head.method == Method::POST) {
            (true, false) => Ok(Dialog::Confirm),
            (true, true) => {
                self.ops.confirm_subscriber(page, &token).await.map(|()| Dialog::Confirmed)
            }
            (false, false) => Ok(Dialog::Unsubscribe),
            (false, true) => {
                self.ops.unsubscribe(page, &token).await.map(|()| Dialog::Unsubscribed)
            }
        };
        match outcome {
            Ok(dialog) => visit.dialog(StatusCode::OK, dialog, None),
            Err(error) => refusal(visit, error, Dialog::DeadLink),
        }
    }
}

fn refusal(visit: &Visit, error: Error, if_not_found: Dialog) -> Response {
    let (status, dialog) = match error {
        Error::NotFound(_) => (StatusCode::NOT_FOUND, if_not_found),
        Error::Invalid(_) => (StatusCode::UNPROCESSABLE_ENTITY, Dialog::BadAddress),
        Error::Conflict(_) => (StatusCode::TOO_MANY_REQUESTS, Dialog::TooManyTries),
        error => {
            tracing::error!(%error, "a subscriber's request failed");
            (StatusCode::SERVICE_UNAVAILABLE, Dialog::Unavailable)
        }
    };
    visit.dialog(status, dialog, None)
}
