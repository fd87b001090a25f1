//! Signing in with a password, and the sessions that every way in leads to.

use std::net::IpAddr;
use std::time::Duration;

use belfry_domain::access::{Door, Role};
use belfry_domain::time::{DAY, MINUTE};
use belfry_domain::{Secret, Time};
use belfry_net::random;
use belfry_store::Tx;
use belfry_store::access::User;
use belfry_store::audit::Deed;
use belfry_store::sign_in::Session;
use schemars::JsonSchema;
use serde::Deserialize;

use super::throttle::Attempt;
use super::{passwords, second_factor};
use crate::{Actor, Error, Ops, Result};

pub const SESSION_LIFETIME: Duration = DAY.saturating_mul(30);
const TIME_FOR_A_CODE: Duration = MINUTE.saturating_mul(10);

#[derive(Debug, Deserialize, JsonSchema)]
pub struct SignIn {
    pub username: String,
    pub password: Secret,
}

/// A new session.
#[derive(Debug)]
pub struct Ticket {
    pub token: Secret,
    /// It is good only for [`Ops::enter_code`].
    pub needs_code: bool,
}

impl Ops {
    pub async fn sign_in(
        &self,
        SignIn { username, password }: SignIn,
        from: IpAddr,
    ) -> Result<Ticket> {
        let attempt = Attempt::at_password(&username, from).begin(self).await?;
        let mut db = self.store.read().await?;
        let user = db.user_named(username.trim()).await?;
        let credentials = match &user {
            Some(user) => db.credentials(user.id).await?,
            None => None,
        };
        drop(db);
        let hash = credentials.as_ref().and_then(|it| it.password_hash.clone());
        let is_right = passwords::is_right(password, hash).await;
        let wrong = || Error::invalid("", "that name and password do not match");
        let user = user.filter(|_| is_right).ok_or_else(wrong)?;

        let (mut tx, now) = (self.store.edit().await?, self.clock.now());
        // A password that changed while this one was being checked has ended all sessions.
        let current = tx.credentials(user.id).await?;
        let current = current.filter(|it| {
            Some(&it.password_hash) == credentials.as_ref().map(|it| &it.password_hash)
        });
        attempt.succeed(&mut tx).await?;
        let ticket = match current.ok_or_else(wrong)?.second_factor {
            Some(_) => add_session(&mut tx, &user, true, now).await?,
            None => admit(&mut tx, &user, "signed in with a password", now).await?,
        };
        tx.commit().await?;
        Ok(ticket)
    }

    /// Finishes a sign-in that needs a code from the authenticator, or a recovery code.
    pub async fn enter_code(&self, token: &str, code: &str) -> Result<Ticket> {
        let (digest, now) = (random::digest(token), self.clock.now());
        let session = self.store.read().await?.session(digest, now).await?;
        let session = session.filter(|it| it.needs_code).ok_or(Error::Unauthorized)?;
        let attempt = Attempt::on_account(session.user_id).begin(self).await?;

        let mut tx = self.store.edit().await?;
        let user = tx.user(session.user_id).await?.ok_or(Error::Unauthorized)?;
        let means = second_factor::spend(&mut tx, user.id, code, now).await?;
        attempt.succeed(&mut tx).await?;
        tx.end_session(digest).await?;
        let ticket = admit(&mut tx, &user, &format!("signed in with {means}"), now).await?;
        tx.commit().await?;
        Ok(ticket)
    }

    /// Reads the user afresh every time, so that a new role holds from the next request.
    pub async fn resume(&self, token: &str) -> Result<Actor> {
        let mut db = self.store.read().await?;
        let session = db.session(random::digest(token), self.clock.now()).await?;
        let session = session.filter(|it| !it.needs_code).ok_or(Error::Unauthorized)?;
        let user = db.user(session.user_id).await?.ok_or(Error::Unauthorized)?;
        Ok(Actor {
            name: user.username,
            role: user.role,
            user_id: Some(user.id),
            token_id: None,
            may_notify: user.role >= Role::Editor,
            door: Door::Web,
        })
    }

    pub async fn sign_out(&self, token: &str) -> Result<()> {
        let mut tx = self.store.write().await?;
        tx.end_session(random::digest(token)).await?;
        Ok(tx.commit().await?)
    }
}

/// Opens a full session, and notes in the audit log `how` it came about.
pub(super) async fn admit(tx: &mut Tx, user: &User, how: &str, now: Time) -> Result<Ticket> {
    let deed = Deed {
        at: now,
        actor: user.username.clone(),
        user_id: Some(user.id),
        token_id: None,
        door: Door::Web,
        operation: "sign_in".into(),
        subject_id: Some(user.id.0),
        summary: how.into(),
    };
    tx.record_deed(&deed).await?;
    add_session(tx, user, false, now).await
}

async fn add_session(tx: &mut Tx, user: &User, needs_code: bool, now: Time) -> Result<Ticket> {
    let token = random::token(43);
    let expires_at = now + if needs_code { TIME_FOR_A_CODE } else { SESSION_LIFETIME };
    let session = Session { user_id: user.id, needs_code, expires_at };
    tx.add_session(random::digest(&token), &session, now).await?;
    Ok(Ticket { token: Secret::new(token), needs_code })
}
