//! A person's own account. These operations have no route: a token cannot change a credential.

use belfry_domain::Secret;
use belfry_domain::id::UserId;
use belfry_net::random;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::throttle::Attempt;
use super::{passwords, second_factor};
use crate::{
    About, Action, Actor, Command, Done, Error, Found, Operation, Ops, Query, Reading, Result,
    Writing,
};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetAccount {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Account {
    /// False for someone who signs in through OpenID Connect.
    pub has_password: bool,
    /// None without a second factor.
    pub recovery_codes_left: Option<usize>,
}

impl Operation for GetAccount {
    const ABOUT: About = About::viewer("get_account");
    type Output = Account;
}

impl Query for GetAccount {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Account> {
        let user = own(cx.actor)?;
        let credentials = cx.db.credentials(user).await?.found("user", user)?;
        let factor = second_factor::load(&mut cx.db, user).await?;
        Ok(Account {
            has_password: credentials.password_hash.is_some(),
            recovery_codes_left: factor.map(|factor| factor.recovery_digests.len()),
        })
    }
}

/// Ends every session but the one that asks.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ChangePassword {
    pub current_password: Secret,
    /// At least 8 characters. You will be signed out everywhere else.
    #[schemars(title = "New password")]
    pub password: Secret,
    pub session: Secret,
}

impl Operation for ChangePassword {
    const ABOUT: About = About::viewer("change_password");
    type Output = ();
}

impl Action for ChangePassword {
    async fn run(self, ops: &Ops, actor: &Actor) -> Result<Done<()>> {
        let user = confirm(ops, actor, self.current_password).await?;
        let mut tx = ops.store.edit().await?;
        passwords::set(&mut tx, user, self.password).await?;
        tx.end_sessions(user, Some(random::digest(self.session.expose()))).await?;
        tx.commit().await?;
        Ok(Done::new((), "changed their password").on(user))
    }
}

/// The way back in: a new random password, no sessions, and no wait after failed attempts.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ResetPassword {
    pub username: String,
    pub remove_second_factor: bool,
}

impl Operation for ResetPassword {
    const ABOUT: About = About::admin("reset_password");
    type Output = Secret;
}

impl Command for ResetPassword {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<Secret>> {
        let user = cx.tx.user_named(&self.username).await?.found("user", &self.username)?;
        let password = Secret::new(random::token(20));
        passwords::set(&mut cx.tx, user.id, password.clone()).await?;
        cx.tx.end_sessions(user.id, None).await?;
        cx.tx.forget_attempts().await?;
        if self.remove_second_factor {
            cx.tx.set_second_factor(user.id, None).await?;
        }
        let factor = if self.remove_second_factor { " and second factor" } else { "" };
        Ok(Done::new(password, format!("reset the password{factor} of {}", user.username))
            .on(user.id))
    }
}

fn own(actor: &Actor) -> Result<UserId> {
    actor.user_id.ok_or(Error::Unauthorized)
}

/// An unattended browser must not be enough to take an account over.
pub(super) async fn confirm(ops: &Ops, actor: &Actor, password: Secret) -> Result<UserId> {
    let user = own(actor)?;
    let attempt = Attempt::on_account(user).begin(ops).await?;
    let credentials = ops.store.read().await?.credentials(user).await?;
    if !passwords::is_right(password, credentials.and_then(|it| it.password_hash)).await {
        return Err(Error::invalid("current_password", "is not your password"));
    }
    let mut tx = ops.store.write_routine().await?;
    attempt.succeed(&mut tx).await?;
    tx.commit().await?;
    Ok(user)
}
