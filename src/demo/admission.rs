//! The demo opens signed in: it has one admin, whose session is given to every local request.

use std::net::Ipv4Addr;

use anyhow::Result;
use axum::Router;
use axum::extract::Request;
use axum::http::HeaderValue;
use axum::http::header::{COOKIE, HOST};
use axum::middleware::map_request;
use belfry_domain::Secret;
use belfry_domain::access::Role;
use belfry_net::random;
use belfry_ops::sign_in::SignIn;
use belfry_ops::users::CreateUser;
use belfry_ops::{Actor, Ops};
use belfry_server::web::{Banner, SESSION_COOKIE};

const USERNAME: &str = "demo";
const BANNER: &str =
    "This is a demo. The live checks are real; the 90 days before them are sample data.";

pub async fn signed_in(router: Router, ops: &Ops) -> Result<Router> {
    let password = Secret::new(random::token(32));
    let admin = CreateUser {
        username: USERNAME.into(),
        role: Role::Admin,
        password: Some(password.clone()),
    };
    ops.command(&Actor::local(), admin).await?;
    let ticket = ops
        .sign_in(SignIn { username: USERNAME.into(), password }, Ipv4Addr::LOCALHOST.into())
        .await?;
    let cookie = HeaderValue::try_from(format!("{SESSION_COOKIE}={}", ticket.token.expose()))?;

    Ok(router.layer(map_request(move |mut request: Request| {
        // Any web page can make a name of its own lead to loopback, but cannot call it these.
        let host =
            request.headers().get(HOST).and_then(|host| host.to_str().ok()?.split(':').next());
        // Nobody knows the password, so the session must outlive a press of "Sign out".
        if matches!(host, Some("127.0.0.1" | "localhost")) && request.uri().path() != "/sign-out" {
            // The first cookie of a name counts, and the browser may have another server's.
            if let Some(others) = request.headers_mut().insert(COOKIE, cookie.clone()) {
                request.headers_mut().append(COOKIE, others);
            }
        }
        request.extensions_mut().insert(Banner(BANNER));
        std::future::ready(request)
    })))
}
