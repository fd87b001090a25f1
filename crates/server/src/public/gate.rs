//! The one gate before every format of a page with a password.
//!
//! A person gives the password in a form and gets a sealed cookie, which stops working when the
//! password changes. A program sends it by HTTP Basic authentication, under any user name.

use std::time::Duration;

use axum::Json;
use axum::response::{IntoResponse, Redirect, Response};
use belfry_domain::Time;
use belfry_domain::id::PageId;
use belfry_domain::time::{DAY, MINUTE};
use belfry_net::random::digest;
use belfry_pages::{Dialog, Document};
use belfry_store::Sealed;
use http::{StatusCode, header};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Front;
use super::tries::Tries;
use super::visit::Visit;
use crate::bearer;
use crate::sender;

const PASS_LASTS: Duration = DAY.saturating_mul(30);

pub fn allowance() -> Tries {
    Tries::new(5 * MINUTE, 10, 10_000)
}

#[derive(Serialize, Deserialize)]
struct Pass {
    page: PageId,
    password_digest: String,
    expires_at: Time,
}

impl Front {
    /// The answer to a visitor who is not to pass yet.
    pub(super) fn guard(&self, visit: &Visit) -> Option<Response> {
        let password = digest(visit.edition.publication.password.as_ref()?.expose());
        let typed = visit.fields("password").next();
        if typed.is_none() && self.holds_pass(visit, password) {
            return None;
        }
        let Some(given) = typed.clone().or_else(|| bearer::password(&visit.head.headers)) else {
            return Some(refusal(visit, Dialog::Password));
        };
        let is_right = digest(given) == password;
        match self.wrong_passwords.admit(visit, is_right) {
            Err(wait) => Some(visit.too_many_tries(wait)),
            Ok(()) if !is_right => Some(refusal(visit, Dialog::WrongPassword)),
            Ok(()) => typed.map(|_| self.hand_out_pass(visit, password)),
        }
    }

    fn holds_pass(&self, visit: &Visit, password: [u8; 32]) -> bool {
        sender::cookies(&visit.head.headers, &cookie_name(visit))
            .filter_map(|value| self.ops.store.unseal::<Pass>(&Sealed::from_hex(value)?).ok())
            .any(|pass| {
                pass.page == visit.page().id
                    && pass.password_digest == hex::encode(password)
                    && visit.now < pass.expires_at
            })
    }

    /// Sends the visitor back to the address that they are at.
    fn hand_out_pass(&self, visit: &Visit, password: [u8; 32]) -> Response {
        let pass = Pass {
            page: visit.page().id,
            password_digest: hex::encode(password),
            expires_at: visit.now + PASS_LASTS,
        };
        let is_secure = visit.head.headers.get("x-forwarded-proto").is_some_and(|it| it == "https");
        let cookie = format!(
            "{}={}; Path={}; Max-Age={}; HttpOnly; SameSite=Lax{}",
            cookie_name(visit),
            self.ops.store.seal(&pass).to_hex(),
            visit.directory.base_path(visit.head),
            PASS_LASTS.as_secs(),
            if is_secure { "; Secure" } else { "" },
        );
        let here = visit.head.uri.path().rsplit('/').next().unwrap_or_default();
        ([(header::SET_COOKIE, cookie)], Redirect::to(&format!("./{here}"))).into_response()
    }
}

fn cookie_name(visit: &Visit) -> String {
    format!("belfry_page_{}", visit.page().id)
}

fn refusal(visit: &Visit, dialog: Dialog) -> Response {
    if Document::at(visit.path).is_none_or(Document::is_html) {
        return visit.dialog(StatusCode::UNAUTHORIZED, dialog, None);
    }
    let headers = [
        (header::WWW_AUTHENTICATE, "Basic realm=\"Status page\", charset=\"UTF-8\""),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (StatusCode::UNAUTHORIZED, headers, Json(json!({ "error": "password_required" })))
        .into_response()
}
