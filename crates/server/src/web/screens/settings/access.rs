//! Users, invitations and API tokens. A link or a token is shown once, in the reply that makes it.

use askama::Template;
use axum::Router;
use axum::extract::Path;
use belfry_domain::id::UserId;
use belfry_ops::Ops;
use belfry_ops::sign_in::{CreateInvitation, ListInvitations, RevokeInvitation};
use belfry_ops::tokens::{CreateToken, ListTokens, RevokeToken, TokenView};
use belfry_ops::users::{DeleteUser, GetUser, ListUsers, UpdateUser};
use belfry_store::access::User;
use belfry_store::sign_in::Invitation;
use serde_json::json;

use super::{assistants, show};
use crate::web::buttons::{button, button_to};
use crate::web::form::{Fields, Form, FormScreen, Kind};
use crate::web::guard::Outcome;
use crate::web::screens::pieces::Snippet;
use crate::web::screens::{ALL, form};
use crate::web::show::{Moment, Sentence};
use crate::web::visit::Visit;

pub fn routes() -> Router<Ops> {
    Router::new()
        .route("/settings/users", form(users))
        .route("/settings/users/{id}", form(user))
        .route(
            "/settings/users/{id}/delete",
            button_to::<DeleteUser>("settings/users", "The user is deleted."),
        )
        .route(
            "/settings/invitations/{id}/revoke",
            button::<RevokeInvitation>("The invitation is revoked."),
        )
        .route("/settings/tokens", form(tokens))
        .route("/settings/tokens/{id}/revoke", button::<RevokeToken>("The token is revoked."))
}

#[derive(Template)]
#[template(path = "web/settings/users.html")]
struct Users<'a> {
    users: Vec<User>,
    invitations: Vec<Invitation>,
    form: &'a Form,
    made: Option<Snippet>,
}

async fn users(visit: Visit) -> Outcome {
    let fields =
        Fields::of::<CreateInvitation>().with("invitee", |it| it.labelled("Name").helped(""));
    let mut form =
        Form::new(&visit, fields, &json!({ "role": "editor" }), "Make an invitation link");
    let home = visit.home().await?;
    let made = form.submit::<CreateInvitation>(&visit, json!({})).await?.map(|made| Snippet {
        heading: "Send them this link. It works once, and is shown only now",
        text: format!("{home}{}", made["path"].as_str().unwrap_or_default()),
    });
    let users = visit.query(ListUsers { limit: ALL, cursor: None }).await?.data;
    let invitations = visit.query(ListInvitations { limit: ALL, cursor: None }).await?.data;
    show(&visit, Some(&form), Users { users, invitations, form: &form, made }).await
}

async fn user(Path(id): Path<UserId>, visit: Visit) -> Outcome {
    let user = visit.query(GetUser { id }).await?;
    let fields = Fields::of::<UpdateUser>().without(&["id"]).with("password", |it| {
        let it = it.labelled("New password").helped("It signs them out everywhere.");
        it.shown_as(Kind::Password("new-password"))
    });
    let mut form = Form::new(&visit, fields, &user, "Save");
    if form.submit::<UpdateUser>(&visit, json!({ "id": id })).await?.is_some() {
        return Ok(visit.done("settings/users", "Saved."));
    }
    FormScreen::new(&form, &user.username, ("Users", "settings/users"))
        .deleting(
            Some(format!("settings/users/{id}/delete")),
            "Delete this user, and revoke their tokens?",
        )
        .show(&visit)
        .await
}

#[derive(Template)]
#[template(path = "web/settings/tokens.html")]
struct Tokens<'a> {
    tokens: Vec<TokenView>,
    form: &'a Form,
    made: Vec<Snippet>,
}

async fn tokens(visit: Visit) -> Outcome {
    let fields = Fields::of::<CreateToken>()
        .without(&["user_id"])
        .with("may_notify", |it| it.labelled("May notify subscribers").helped(""))
        .with("expires_at", |it| it.labelled("Expires").helped("Never, when empty."));
    let mut form = Form::new(&visit, fields, &(), "Make the token");
    let mut made = Vec::new();
    if let Some(token) = form.submit::<CreateToken>(&visit, json!({})).await? {
        let text = token["token"].as_str().unwrap_or_default();
        made.push(Snippet { heading: "The new token. It is shown only now", text: text.into() });
        made.extend(assistants::snippets(&visit.home().await?, text));
    }
    let tokens = visit.query(ListTokens { limit: ALL, cursor: None }).await?.data;
    show(&visit, Some(&form), Tokens { tokens, form: &form, made }).await
}
