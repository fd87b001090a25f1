//! The ways in, and what closes them.

use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use axum::routing::{get, post};
use axum::{Json, Router};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use belfry_domain::Secret;
use belfry_domain::access::Role;
use belfry_domain::time::{DAY, MINUTE};
use belfry_ops::sign_in::{
    AddSecondFactor, Authenticator, ChangePassword, Newcomer, ResetPassword, SignIn, Ticket,
};
use belfry_ops::{Actor, Result};
use serde_json::{Value, json};

use crate::fixture::Fixture;

const PASSWORD: &str = "correct horse";

fn newcomer(name: &str) -> Newcomer {
    Newcomer { username: name.into(), password: Secret::new(PASSWORD) }
}

async fn with_ann() -> Fixture {
    let fixture = Fixture::new().await;
    let ann = json!({ "username": "Ann", "role": "editor", "password": PASSWORD });
    fixture.call("create_user", ann).await;
    fixture
}

async fn sign_in(fixture: &Fixture, password: &str, host: u8) -> Result<Ticket> {
    let attempt = SignIn { username: "ann".into(), password: Secret::new(password) };
    fixture.ops.sign_in(attempt, IpAddr::from([192, 0, 2, host])).await
}

async fn actor(fixture: &Fixture, ticket: &Ticket) -> Option<Actor> {
    fixture.ops.resume(ticket.token.expose()).await.ok()
}

#[tokio::test]
async fn only_the_setup_link_claims_a_server_and_only_once() {
    let fixture = Fixture::new().await;
    let ops = &fixture.ops;
    let set_up = async |token: &str, name: &str| {
        let settings =
            serde_json::from_value(json!({ "public_url": format!("https://{name}.test") }));
        ops.set_up(token, newcomer(name), settings.unwrap()).await
    };
    assert!(set_up("", "early").await.is_err());
    let token = ops.setup_token().await.unwrap().unwrap();
    assert_eq!(ops.setup_token().await.unwrap().as_ref(), Some(&token));
    assert!(set_up("guess", "stranger").await.is_err());

    let ticket = set_up(token.expose(), "owner").await.unwrap();
    assert_eq!(actor(&fixture, &ticket).await.unwrap().role, Role::Admin);
    assert!(set_up(token.expose(), "late").await.is_err());
    assert_eq!(ops.setup_token().await.unwrap(), None);
    assert_eq!(ops.public_url().await.unwrap().unwrap(), "https://owner.test");
}

#[tokio::test]
async fn a_session_follows_the_role_and_ends_by_time_or_by_signing_out() {
    let fixture = with_ann().await;
    let first = sign_in(&fixture, PASSWORD, 1).await.unwrap();
    let second = sign_in(&fixture, PASSWORD, 1).await.unwrap();
    assert!(actor(&fixture, &first).await.unwrap().may_notify);
    fixture.call("update_user", json!({ "id": 1, "role": "viewer" })).await;
    assert!(!actor(&fixture, &first).await.unwrap().may_notify);

    fixture.ops.sign_out(first.token.expose()).await.unwrap();
    assert!(actor(&fixture, &first).await.is_none());
    assert!(actor(&fixture, &second).await.is_some());
    fixture.clock.advance(DAY * 30);
    assert!(actor(&fixture, &second).await.is_none());
}

#[tokio::test]
async fn guessing_stops_after_five_tries_without_locking_the_owner_out() {
    let fixture = with_ann().await;
    for _ in 0..5 {
        let refusal = sign_in(&fixture, "a wrong guess", 1).await.unwrap_err();
        assert_eq!(refusal.to_string(), "that name and password do not match");
    }
    let refusal = sign_in(&fixture, PASSWORD, 1).await.unwrap_err();
    assert_eq!(refusal.to_string(), "too many attempts; try again in 15 min");
    for _ in 0..6 {
        sign_in(&fixture, PASSWORD, 2).await.unwrap();
    }
    fixture.clock.advance(MINUTE * 15);
    sign_in(&fixture, PASSWORD, 1).await.unwrap();
}

#[tokio::test]
async fn a_new_password_ends_the_other_sessions_and_a_reset_ends_all() {
    let fixture = with_ann().await;
    let here = sign_in(&fixture, PASSWORD, 1).await.unwrap();
    let elsewhere = sign_in(&fixture, PASSWORD, 2).await.unwrap();
    let ann = actor(&fixture, &here).await.unwrap();
    let change = |current: &str| ChangePassword {
        current_password: Secret::new(current),
        password: Secret::new("battery staple"),
        session: here.token.clone(),
    };
    assert!(fixture.ops.act(&ann, change("not hers")).await.is_err());
    fixture.ops.act(&ann, change(PASSWORD)).await.unwrap();
    assert!(actor(&fixture, &here).await.is_some());
    assert!(actor(&fixture, &elsewhere).await.is_none());

    let reset = ResetPassword { username: "ANN".into(), remove_second_factor: false };
    let password = fixture.ops.command(&Actor::local(), reset).await.unwrap();
    assert!(actor(&fixture, &here).await.is_none());
    sign_in(&fixture, password.expose(), 1).await.unwrap();
}

#[tokio::test]
async fn with_a_second_factor_the_password_is_not_enough_and_each_code_works_once() {
    let fixture = with_ann().await;
    let ann = actor(&fixture, &sign_in(&fixture, PASSWORD, 1).await.unwrap()).await.unwrap();
    let app = Authenticator::random();
    let add = AddSecondFactor {
        key: Secret::new(app.key()),
        code: app.code_at(fixture.clock.now()),
        current_password: Secret::new(PASSWORD),
    };
    let recovery = fixture.ops.act(&ann, add).await.unwrap();
    fixture.clock.advance(MINUTE);

    let (code, recovery_code) = (app.code_at(fixture.clock.now()), recovery[3].to_uppercase());
    for (code, works) in
        [(&code, true), (&code, false), (&recovery_code, true), (&recovery_code, false)]
    {
        let half = sign_in(&fixture, PASSWORD, 1).await.unwrap();
        assert!(half.needs_code && actor(&fixture, &half).await.is_none());
        let whole = fixture.ops.enter_code(half.token.expose(), code).await;
        assert_eq!(whole.is_ok(), works);
    }

    let half = sign_in(&fixture, PASSWORD, 1).await.unwrap();
    for _ in 0..3 {
        fixture.ops.enter_code(half.token.expose(), "nonsense").await.unwrap_err();
    }
    let refusal = fixture.ops.enter_code(half.token.expose(), &recovery[0]).await.unwrap_err();
    assert!(refusal.to_string().starts_with("too many attempts"), "{refusal}");
}

#[tokio::test]
async fn an_invitation_makes_one_user_with_its_role_for_a_week() {
    let fixture = with_ann().await;
    let invite = async || {
        let made =
            fixture.call("create_invitation", json!({ "invitee": "Bo", "role": "viewer" })).await;
        made["path"].as_str().unwrap().rsplit('=').next().unwrap().to_owned()
    };
    let (token, late) = (invite().await, invite().await);
    assert!(fixture.ops.accept_invitation(&token, newcomer("ann")).await.is_err());
    let ticket = fixture.ops.accept_invitation(&token, newcomer("bo")).await.unwrap();
    assert_eq!(actor(&fixture, &ticket).await.unwrap().role, Role::Viewer);
    assert!(fixture.ops.accept_invitation(&token, newcomer("cy")).await.is_err());
    fixture.clock.advance(DAY * 7);
    assert!(fixture.ops.accept_invitation(&late, newcomer("cy")).await.is_err());
}

/// A provider whose ID token holds whatever claims it was last given. Returns its issuer.
async fn provider(claims: Arc<Mutex<Value>>) -> String {
    let metadata = async |headers: axum::http::HeaderMap| {
        let issuer = format!("http://{}", headers["host"].to_str().unwrap());
        let [authorize, token] = ["authorize", "token"].map(|path| format!("{issuer}/{path}"));
        Json(
            json!({ "issuer": issuer, "authorization_endpoint": authorize, "token_endpoint": token }),
        )
    };
    let token = async move || {
        let payload = BASE64_URL_SAFE_NO_PAD.encode(claims.lock().unwrap().to_string());
        Json(json!({ "access_token": "a", "id_token": format!("h.{payload}.s") }))
    };
    let router = Router::new()
        .route("/.well-known/openid-configuration", get(metadata))
        .route("/token", post(token));
    format!("http://{}", belfry_testkit::serve(router).await)
}

#[tokio::test]
async fn single_sign_on_admits_only_a_fitting_token_and_never_as_an_existing_user() {
    let (fixture, claims) = (with_ann().await, Arc::new(Mutex::new(Value::Null)));
    let issuer = provider(claims.clone()).await;
    fixture.call("update_settings", json!({ "public_url": "https://belfry.test" })).await;
    let settings =
        json!({ "issuer": issuer, "client_id": "belfry", "allowed_domains": ["acme.test"] });
    fixture.call("update_oidc", settings).await;

    let try_with = async |field: &str, value: Value| {
        let departure = fixture.ops.leave_for_provider().await.unwrap();
        let sent = |name| departure.url.query_pairs().find(|(it, _)| it == name).unwrap().1;
        let mut given = json!({
            "iss": issuer, "aud": ["belfry"], "exp": 4_000_000_000_u64, "nonce": sent("nonce"),
            "sub": "7", "preferred_username": "ann", "email": "ann@acme.test", "email_verified": true,
        });
        given[field] = value;
        *claims.lock().unwrap() = given;
        let state = sent("state");
        assert!(fixture.ops.return_from_provider("another browser", &state, "c").await.is_err());
        fixture.ops.return_from_provider(departure.receipt.expose(), &state, "c").await
    };
    for (field, value) in [
        ("iss", json!("https://other.test")),
        ("aud", json!("another app")),
        ("azp", json!("another app")),
        ("nonce", json!("replayed")),
        ("exp", json!(1)),
        ("email", json!("ann@other.test")),
        ("email_verified", json!(false)),
    ] {
        assert!(try_with(field, value).await.is_err(), "{field}");
    }
    let first = actor(&fixture, &try_with("aud", json!("belfry")).await.unwrap()).await.unwrap();
    assert!(first.role == Role::Viewer && first.name.starts_with("ann ("), "{first:?}");
    let renamed = try_with("preferred_username", json!("annie")).await.unwrap();
    assert_eq!(actor(&fixture, &renamed).await, Some(first));
}

#[tokio::test]
async fn the_client_secret_does_not_follow_to_a_new_issuer() {
    let fixture = Fixture::new().await;
    fixture.call("update_settings", json!({ "public_url": "https://belfry.test" })).await;
    let first =
        json!({ "issuer": "https://id.test", "client_id": "b", "client_secret": "hunter22" });
    let mut shown = fixture.call("update_oidc", first).await;
    shown["issuer"] = "https://other.test".into();
    assert_eq!(fixture.call("update_oidc", shown).await["client_secret"], "");
    let plain = fixture.refusal("update_oidc", json!({ "issuer": "http://id.test" })).await;
    assert_eq!(plain, "issuer: must be an https URL");
}
