//! Invitations: a link that makes one user, who chooses their own name and password.

use belfry_domain::access::Role;
use belfry_domain::id::InvitationId;
use belfry_domain::time::DAY;
use belfry_domain::{Problems, Secret, Time};
use belfry_net::random;
use belfry_store::access::User;
use belfry_store::sign_in::Invitation;
use belfry_store::{Db, Tx};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Ticket, passwords, sessions};
use crate::users::free_username;
use crate::{
    About, Command, Cursor, Done, Error, Found, Limit, List, Operation, Ops, Query, Reading,
    Result, Writing,
};

const DAYS_VALID: u32 = 7;

/// List the invitations that can still be accepted.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListInvitations {
    pub limit: Limit,
    pub cursor: Option<Cursor>,
}

impl Operation for ListInvitations {
    const ABOUT: About = About::admin("list_invitations").get("/invitations");
    type Output = List<Invitation>;
}

impl Query for ListInvitations {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let slice = self.limit.after(self.cursor);
        Ok(List::new(cx.db.invitations(slice, cx.now).await?, slice, |it| it.id))
    }
}

/// Make a link that lets one person join, within seven days. It is in this reply and can never be
/// read again.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateInvitation {
    /// Whom it is for. It is offered to them as their name.
    #[schemars(length(min = 1, max = 150))]
    pub invitee: String,
    /// A viewer reads, an editor also changes monitors and pages, and an admin also manages access.
    pub role: Role,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct NewInvitation {
    /// The link, from Belfry's own address on.
    pub path: String,
    #[serde(flatten)]
    pub invitation: Invitation,
}

impl Operation for CreateInvitation {
    const ABOUT: About = About::admin("create_invitation").create("/invitations");
    type Output = NewInvitation;
}

impl Command for CreateInvitation {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<NewInvitation>> {
        Problems::of_text("invitee", &self.invitee, 1..=150)?;
        let (token, invitee, role) = (random::token(32), self.invitee.trim(), self.role);
        let expires_at = cx.now + DAY * DAYS_VALID;
        let invitation =
            cx.tx.add_invitation(random::digest(&token), invitee, role, expires_at, cx.now).await?;
        let (id, path) = (invitation.id, format!("/join?token={token}"));
        Ok(Done::new(NewInvitation { path, invitation }, format!("invited {invitee} as {role}"))
            .on(id))
    }
}

/// Revoke an invitation.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct RevokeInvitation {
    pub id: InvitationId,
}

impl Operation for RevokeInvitation {
    const ABOUT: About = About::admin("revoke_invitation").delete("/invitations/{id}");
    type Output = ();
}

impl Command for RevokeInvitation {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let invitee = cx.tx.delete_invitation(self.id).await?.found("invitation", self.id)?;
        Ok(Done::new((), format!("revoked the invitation of {invitee}")).on(self.id))
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Newcomer {
    #[schemars(length(min = 1, max = 150))]
    pub username: String,
    /// At least 8 characters.
    #[schemars(length(min = 8, max = 256))]
    pub password: Secret,
}

impl Newcomer {
    pub(super) async fn join(self, tx: &mut Tx, role: Role, now: Time) -> Result<User> {
        let username = free_username(tx, &self.username, None).await?;
        let user = tx.add_user(&username, role, now).await?;
        passwords::set(tx, user.id, self.password).await?;
        Ok(user)
    }
}

impl Ops {
    pub async fn invitation(&self, token: &str) -> Result<Invitation> {
        find(&mut self.store.read().await?, token, self.clock.now()).await
    }

    pub async fn accept_invitation(&self, token: &str, newcomer: Newcomer) -> Result<Ticket> {
        self.invitation(token).await?;
        let (mut tx, now) = (self.store.edit().await?, self.clock.now());
        let Invitation { id, invitee, role, .. } = find(&mut tx, token, now).await?;
        tx.delete_invitation(id).await?;
        let user = newcomer.join(&mut tx, role, now).await?;
        let how = format!("joined as {role}, by the invitation of {invitee}");
        let ticket = sessions::admit(&mut tx, &user, &how, now).await?;
        tx.commit().await?;
        Ok(ticket)
    }
}

async fn find(db: &mut Db, token: &str, now: Time) -> Result<Invitation> {
    db.invitation(random::digest(token), now).await?.ok_or_else(|| {
        Error::Forbidden("this invitation is used, revoked or expired; ask for a new one".into())
    })
}
