//! Claiming a new server. Only someone who can read its output has the link.

use belfry_domain::Secret;
use belfry_domain::access::Role;
use belfry_net::random;
use belfry_store::Db;

use super::{Newcomer, Ticket, sessions};
use crate::settings::{Settings, UpdateSettings};
use crate::{Error, Ops, Result};

/// Stored, so that every start and every node prints the same link.
const NAME: &str = "setup";

impl Ops {
    /// The token for the setup link, for as long as no admin can sign in.
    pub async fn setup_token(&self) -> Result<Option<Secret>> {
        let mut tx = self.store.edit().await?;
        let mut token = None;
        if !tx.an_admin_can_sign_in().await? {
            token = stored(&mut tx).await?.or_else(|| Some(Secret::new(random::token(32))));
        }
        tx.set_setting(NAME, &token).await?;
        tx.commit().await?;
        Ok(token)
    }

    pub async fn awaits_setup(&self) -> Result<bool> {
        Ok(!self.store.read().await?.an_admin_can_sign_in().await?)
    }

    pub async fn check_setup_token(&self, token: &str) -> Result<()> {
        check(&mut self.store.read().await?, token).await
    }

    /// Makes the first admin, with the first settings, and signs them in.
    pub async fn set_up(
        &self,
        token: &str,
        newcomer: Newcomer,
        settings: UpdateSettings,
    ) -> Result<Ticket> {
        self.check_setup_token(token).await?;
        let (mut tx, now) = (self.store.edit().await?, self.clock.now());
        check(&mut tx, token).await?;
        tx.set_setting(NAME, &None::<Secret>).await?;
        settings.patch.apply(&Settings::load(&mut tx).await?)?.save(&mut tx).await?;
        let user = newcomer.join(&mut tx, Role::Admin, now).await?;
        let ticket =
            sessions::admit(&mut tx, &user, "set Belfry up, as its first admin", now).await?;
        tx.commit().await?;
        Ok(ticket)
    }
}

async fn stored(db: &mut Db) -> Result<Option<Secret>> {
    Ok(db.setting(NAME).await?.flatten())
}

async fn check(db: &mut Db, token: &str) -> Result<()> {
    if db.an_admin_can_sign_in().await? {
        return Err(Error::Forbidden("Belfry is already set up; sign in instead".into()));
    }
    match stored(db).await? {
        Some(stored) if random::digest(stored.expose()) == random::digest(token) => Ok(()),
        _ => {
            Err(Error::Forbidden("open the setup link that Belfry printed when it started".into()))
        }
    }
}
