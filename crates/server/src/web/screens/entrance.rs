//! The screens before a session. All lie just beneath the root, as their cookies need.

use std::time::Duration;

use askama::Template;
use axum::Router;
use axum::response::{IntoResponse, Redirect};
use axum::routing::{get, post};
use belfry_domain::text;
use belfry_domain::time::MINUTE;
use belfry_ops::settings::UpdateSettings;
use belfry_ops::sign_in::{Newcomer, SESSION_LIFETIME, SignIn, Ticket};
use belfry_ops::{Error, Ops};
use serde_json::json;

use super::form;
use crate::web::browser::{Browser, SESSION_COOKIE, link};
use crate::web::form::{Field, Fields, Form, Kind, object};
use crate::web::guard::Outcome;

const RECEIPT_COOKIE: &str = "belfry_oidc";
const TIME_AT_THE_PROVIDER: Duration = MINUTE.saturating_mul(10);

pub fn routes() -> Router<Ops> {
    Router::new()
        .route("/setup", form(set_up))
        .route("/join", form(join))
        .route("/sign-in", form(sign_in))
        .route("/code", form(enter_code))
        .route("/sign-out", post(sign_out))
        .route("/oidc", get(leave))
        .route("/oidc-callback", get(come_back))
}

#[derive(Template)]
#[template(path = "web/entrance.html")]
struct Entrance<'a> {
    title: &'a str,
    lead: &'a str,
    form: &'a Form,
    /// The address of single sign-on, if it is offered.
    provider: Option<String>,
}

impl<'a> Entrance<'a> {
    fn new(title: &'a str, lead: &'a str, form: &'a Form) -> Self {
        Self { title, lead, form, provider: None }
    }

    fn show(self, browser: &Browser) -> Outcome {
        Ok((self.form.status(), browser.show_alone(self.title, &self)).into_response())
    }
}

fn newcomer_fields() -> Fields {
    Fields::of::<Newcomer>().with("password", |it| it.shown_as(Kind::Password("new-password")))
}

async fn set_up(browser: Browser) -> Outcome {
    let (ops, token) = (&browser.ops, browser.query.last("token").unwrap_or_default());
    ops.check_setup_token(token).await?;
    let address = Field::new("public_url", "Public URL", Kind::Text).helped(
        "Where people reach Belfry. Links in alerts start with it. You can change it later.",
    );
    let known = json!({ "public_url": ops.public_url().await? });
    let mut form =
        Form::new(&browser, newcomer_fields().and([address]), &known, "Create the admin");
    if form.is_submitted() {
        let settings = UpdateSettings {
            patch: object(json!({ "public_url": form.values["public_url"] })).into(),
        };
        let outcome = async { ops.set_up(token, form.parse(json!({}))?, settings).await }.await;
        if let Some(ticket) = form.keep(outcome)? {
            return admit(&browser, ticket, "").await;
        }
    }
    Entrance::new("Welcome to Belfry", "Make the first account. It can invite the others.", &form)
        .show(&browser)
}

async fn join(browser: Browser) -> Outcome {
    let (ops, token) = (&browser.ops, browser.query.last("token").unwrap_or_default());
    let invitation = ops.invitation(token).await?;
    let mut form =
        Form::new(&browser, newcomer_fields(), &json!({ "username": invitation.invitee }), "Join");
    if form.is_submitted() {
        let outcome = async { ops.accept_invitation(token, form.parse(json!({}))?).await }.await;
        if let Some(ticket) = form.keep(outcome)? {
            return admit(&browser, ticket, "").await;
        }
    }
    let lead =
        format!("You are invited with the {} role. Choose a name and a password.", invitation.role);
    Entrance::new("Join Belfry", &lead, &form).show(&browser)
}

async fn sign_in(browser: Browser) -> Outcome {
    let ops = &browser.ops;
    let fields = Fields::of::<SignIn>()
        .with("password", |it| it.shown_as(Kind::Password("current-password")));
    let mut form = Form::new(&browser, fields, &(), "Sign in");
    if form.is_submitted() {
        let outcome =
            async { ops.sign_in(form.parse(json!({}))?, browser.address().await?).await }.await;
        if let Some(ticket) = form.keep(outcome)? {
            return admit(&browser, ticket, next(&browser)).await;
        }
    }
    let lead = match ops.awaits_setup().await? {
        true => {
            "Belfry has no admin yet. To make one, open the setup link that it printed when it started."
        }
        false => "",
    };
    let provider = ops.offers_oidc().await?.then(|| link("oidc", &[("next", next(&browser))]));
    Entrance { provider, ..Entrance::new("Sign in", lead, &form) }.show(&browser)
}

async fn enter_code(browser: Browser) -> Outcome {
    let fields = Fields(vec![Field::new("code", "Code", Kind::Text).required()]);
    let mut form = Form::new(&browser, fields, &(), "Continue");
    if form.is_submitted() {
        let token = browser.cookie(SESSION_COOKIE).unwrap_or_default();
        let outcome = browser.ops.enter_code(token, form.text("code")).await;
        if let Some(ticket) = form.keep(outcome)? {
            return admit(&browser, ticket, next(&browser)).await;
        }
    }
    let lead = "Enter the six digits from your authenticator app, or one of your recovery codes.";
    Entrance::new("One more step", lead, &form).show(&browser)
}

async fn sign_out(browser: Browser) -> Outcome {
    browser.ops.sign_out(browser.cookie(SESSION_COOKIE).unwrap_or_default()).await?;
    let mut response = browser.redirect("sign-in");
    browser.set_cookie(&mut response, SESSION_COOKIE, "", Duration::ZERO).await?;
    Ok(response)
}

async fn leave(browser: Browser) -> Outcome {
    let departure = browser.ops.leave_for_provider().await?;
    let mut response = Redirect::to(departure.url.as_str()).into_response();
    let cookie = format!("{}.{}", departure.receipt.expose(), hex::encode(next(&browser)));
    browser.set_cookie(&mut response, RECEIPT_COOKIE, &cookie, TIME_AT_THE_PROVIDER).await?;
    Ok(response)
}

async fn come_back(browser: Browser) -> Outcome {
    let [state, code, error] =
        ["state", "code", "error"].map(|name| browser.query.last(name).unwrap_or_default());
    if !error.is_empty() {
        let word: String =
            error.chars().filter(|it| it.is_ascii_lowercase() || *it == '_').collect();
        let reason = format!("the sign-in provider refused ({})", text::shorten(&word, 40));
        return Err(Error::Forbidden(reason).into());
    }
    let cookie = browser.cookie(RECEIPT_COOKIE).and_then(|cookie| cookie.split_once('.'));
    let (receipt, next) = cookie.unwrap_or_default();
    let ticket = browser.ops.return_from_provider(receipt, state, code).await?;
    let next = String::from_utf8(hex::decode(next).unwrap_or_default()).unwrap_or_default();
    let mut response = admit(&browser, ticket, &next).await?;
    browser.set_cookie(&mut response, RECEIPT_COOKIE, "", Duration::ZERO).await?;
    Ok(response)
}

async fn admit(browser: &Browser, ticket: Ticket, next: &str) -> Outcome {
    let mut response = match ticket.needs_code {
        true => browser.redirect(&link("code", &[("next", next)])),
        false => browser.redirect(next),
    };
    browser
        .set_cookie(&mut response, SESSION_COOKIE, ticket.token.expose(), SESSION_LIFETIME)
        .await?;
    Ok(response)
}

/// Where the person was going when they were asked to sign in.
fn next(browser: &Browser) -> &str {
    browser.query.last("next").unwrap_or_default()
}
