//! API tokens. A token is shown once, when it is made, and only its digest is kept.

use belfry_domain::access::Scope;
use belfry_domain::id::{TokenId, UserId};
use belfry_domain::{Problems, Secret, Time};
use belfry_net::random;
use belfry_store::access::Token;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    About, Actor, Command, Cursor, Done, Entry, Found, Limit, List, Operation, Query, Reading,
    Result, Writing,
};

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<WhoAmI>(),
        Entry::query::<ListTokens>(),
        Entry::command::<CreateToken>(),
        Entry::command::<RevokeToken>(),
    ]
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "ApiToken")]
pub struct TokenView {
    pub id: TokenId,
    #[serde(flatten)]
    pub token: Token,
}

/// Say who the caller is, and what it may do.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct WhoAmI {}

impl Operation for WhoAmI {
    const ABOUT: About = About::viewer("who_am_i").get("/me");
    type Output = Actor;
}

impl Query for WhoAmI {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Actor> {
        Ok(cx.actor.clone())
    }
}

/// List the tokens, without their secret text.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListTokens {
    pub limit: Limit,
    pub cursor: Option<Cursor>,
}

impl Operation for ListTokens {
    const ABOUT: About = About::admin("list_tokens").get("/tokens");
    type Output = List<TokenView>;
}

impl Query for ListTokens {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let slice = self.limit.after(self.cursor);
        let tokens = List::new(cx.db.tokens(slice).await?, slice, |(id, _)| *id);
        Ok(tokens.map(|(id, token)| TokenView { id, token }))
    }
}

/// Make a token. Its text is in this reply and can never be read again.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateToken {
    #[schemars(length(min = 1, max = 100))]
    pub name: String,
    /// A read token acts as a viewer, and a write token with its owner's role.
    pub scope: Scope,
    /// Its owner. The caller's when left out.
    pub user_id: Option<UserId>,
    /// Let it notify subscribers. Only a caller that may do so can grant this.
    #[serde(default)]
    pub may_notify: bool,
    /// It never expires when this is left out.
    pub expires_at: Option<Time>,
}

#[derive(Serialize, JsonSchema)]
pub struct NewToken {
    pub token: String,
    #[serde(flatten)]
    pub view: TokenView,
}

impl Operation for CreateToken {
    const ABOUT: About = About::admin("create_token").create("/tokens");
    type Output = NewToken;
}

impl Command for CreateToken {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<NewToken>> {
        let Self { name, scope, user_id, may_notify, expires_at } = self;
        cx.actor.require_notify(may_notify)?;
        let mut problems = Problems::default();
        problems.text("name", &name, 1..=100);
        if expires_at.is_some_and(|end| end <= cx.now) {
            problems.add("expires_at", "must be in the future");
        }
        if may_notify && scope == Scope::Read {
            problems.add("may_notify", "needs the write scope");
        }
        if let Some(owner) = user_id
            && cx.tx.user(owner).await?.is_none()
        {
            problems.add("user_id", format!("there is no user {owner}"));
        }
        problems.into_result()?;

        let text = format!("bf_{}", random::token(43));
        let summary = format!("made the {scope} token \"{name}\"");
        let (prefix, user_id) = (text[..9].to_owned(), user_id.or(cx.actor.user_id));
        let token =
            Token { name, prefix, scope, may_notify, user_id, created_at: cx.now, expires_at };
        let id = cx.tx.add_token(&token, random::digest(&text)).await?;
        Ok(Done::new(NewToken { token: text, view: TokenView { id, token } }, summary).on(id))
    }
}

/// Revoke a token. Its next request fails.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct RevokeToken {
    pub id: TokenId,
}

impl Operation for RevokeToken {
    const ABOUT: About = About::admin("revoke_token").delete("/tokens/{id}");
    type Output = ();
}

impl Command for RevokeToken {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let name = cx.tx.delete_token(self.id).await?.found("token", self.id)?;
        Ok(Done::new((), format!("revoked the token \"{name}\"")).on(self.id))
    }
}

/// What is kept of a `token` that a configuration document chose.
pub(crate) fn chosen_digest(token: &Secret) -> Result<[u8; 32], Problems> {
    let token = token.expose().trim();
    check_chosen("token", token, 24).map(|()| random::digest(token))
}

/// A token that a person chose must be long enough, and fit in a URL as it is.
pub(crate) fn check_chosen(field: &str, token: &str, shortest: usize) -> Result<(), Problems> {
    let is_plain = token.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it));
    if is_plain && (shortest..=128).contains(&token.len()) {
        return Ok(());
    }
    Err(Problems::one(field, format!("must be {shortest} to 128 letters, digits, - or _")))
}
