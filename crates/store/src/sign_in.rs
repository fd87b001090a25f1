//! What lets a person in: credentials, sessions and invitations. Tokens are kept only as digests.

use belfry_domain::Time;
use belfry_domain::access::Role;
use belfry_domain::id::{InvitationId, UserId};
use schemars::JsonSchema;
use serde::Serialize;

use crate::access::User;
use crate::sql::Record;
use crate::{Db, Result, Sealed, Slice, Tx};

type Digest = [u8; 32];

record! {
    pub struct Credentials {
        pub password_hash: Option<String>,
        pub second_factor: Option<Sealed>,
    }
}

record! {
    pub struct Session {
        pub user_id: UserId,
        /// The password was right, and the second factor is still to come.
        pub needs_code: bool,
        pub expires_at: Time,
    }
}

record! {
    #[derive(Serialize, JsonSchema)]
    pub struct Invitation {
        pub id: InvitationId,
        /// Whom it is for.
        pub invitee: String,
        pub role: Role,
        pub expires_at: Time,
    }
}

impl Db {
    pub async fn credentials(&mut self, user: UserId) -> Result<Option<Credentials>> {
        self.find("users", "id", user).await
    }

    pub async fn user_known_as(&mut self, outside_identity: &str) -> Result<Option<User>> {
        self.find("users", "outside_identity", outside_identity).await
    }

    pub async fn an_admin_can_sign_in(&mut self) -> Result<bool> {
        let sql = "SELECT COUNT(*) FROM users
                   WHERE role = $1 AND (password_hash IS NOT NULL OR outside_identity IS NOT NULL)";
        self.one(sql, params![Role::Admin]).await
    }

    pub async fn session(&mut self, digest: Digest, now: Time) -> Result<Option<Session>> {
        let session: Option<Session> = self.find("sessions", "digest", digest).await?;
        Ok(session.filter(|session| now < session.expires_at))
    }

    pub async fn invitations(&mut self, slice: Slice, now: Time) -> Result<Vec<Invitation>> {
        let sql = format!(
            "SELECT {} FROM invitations WHERE id > $1 AND expires_at > $2 ORDER BY id LIMIT $3",
            Invitation::COLUMNS
        );
        self.all(&sql, params![slice.above(), now, slice.limit]).await
    }

    pub async fn invitation(&mut self, digest: Digest, now: Time) -> Result<Option<Invitation>> {
        let invitation: Option<Invitation> = self.find("invitations", "digest", digest).await?;
        Ok(invitation.filter(|invitation| now < invitation.expires_at))
    }
}

impl Tx {
    pub async fn set_second_factor(&mut self, user: UserId, factor: Option<Sealed>) -> Result<()> {
        let sql = "UPDATE users SET second_factor = $2 WHERE id = $1";
        self.execute(sql, params![user, factor]).await.map(drop)
    }

    pub async fn set_outside_identity(&mut self, user: UserId, identity: &str) -> Result<()> {
        let sql = "UPDATE users SET outside_identity = $2 WHERE id = $1";
        self.execute(sql, params![user, identity]).await.map(drop)
    }

    /// Also forgets the sessions that have ended.
    pub async fn add_session(
        &mut self,
        digest: Digest,
        session: &Session,
        now: Time,
    ) -> Result<()> {
        self.execute("DELETE FROM sessions WHERE expires_at <= $1", params![now]).await?;
        let Session { user_id, needs_code, expires_at } = session;
        let sql = "INSERT INTO sessions VALUES ($1, $2, $3, $4)";
        self.execute(sql, params![digest, user_id, needs_code, expires_at]).await.map(drop)
    }

    pub async fn end_session(&mut self, digest: Digest) -> Result<()> {
        self.execute("DELETE FROM sessions WHERE digest = $1", params![digest]).await.map(drop)
    }

    pub async fn end_sessions(&mut self, user: UserId, except: Option<Digest>) -> Result<()> {
        let sql = "DELETE FROM sessions WHERE user_id = $1 AND digest <> $2";
        self.execute(sql, params![user, except.unwrap_or_default()]).await.map(drop)
    }

    pub async fn add_invitation(
        &mut self,
        digest: Digest,
        invitee: &str,
        role: Role,
        expires_at: Time,
        now: Time,
    ) -> Result<Invitation> {
        self.execute("DELETE FROM invitations WHERE expires_at <= $1", params![now]).await?;
        let sql = format!(
            "INSERT INTO invitations (digest, invitee, role, expires_at) VALUES ($1, $2, $3, $4)
             RETURNING {}",
            Invitation::COLUMNS
        );
        self.one(&sql, params![digest, invitee, role, expires_at]).await
    }

    /// Returns whom it was for, if there was such an invitation.
    pub async fn delete_invitation(&mut self, id: InvitationId) -> Result<Option<String>> {
        self.optional("DELETE FROM invitations WHERE id = $1 RETURNING invitee", params![id]).await
    }

    /// Counts one more attempt. Returns how many there have been, and when they are forgotten.
    pub async fn count_attempt(
        &mut self,
        digest: Digest,
        now: Time,
        expires_at: Time,
    ) -> Result<(u32, Time)> {
        self.execute("DELETE FROM sign_in_attempts WHERE expires_at <= $1", params![now]).await?;
        let sql = "INSERT INTO sign_in_attempts VALUES ($1, 1, $2)
                   ON CONFLICT (digest) DO UPDATE SET attempts = sign_in_attempts.attempts + 1
                   RETURNING attempts, expires_at";
        self.one(sql, params![digest, expires_at]).await
    }

    pub async fn uncount_attempt(&mut self, digest: Digest) -> Result<()> {
        let sql = "UPDATE sign_in_attempts SET attempts = attempts - 1 WHERE digest = $1 AND attempts > 0";
        self.execute(sql, params![digest]).await.map(drop)
    }

    pub async fn forget_attempts(&mut self) -> Result<()> {
        self.execute("DELETE FROM sign_in_attempts", params![]).await.map(drop)
    }
}
