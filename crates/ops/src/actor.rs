//! Who is calling, and what they may do.

use belfry_domain::access::{Door, Role};
use belfry_domain::id::{TokenId, UserId};
use belfry_net::random;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Error, Ops, Result};

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Actor {
    /// How the audit log names it.
    pub name: String,
    /// The role that it acts with: a read token's is `viewer`.
    pub role: Role,
    pub user_id: Option<UserId>,
    pub token_id: Option<TokenId>,
    /// Whether it may notify subscribers, which no role implies.
    pub may_notify: bool,
    pub door: Door,
}

impl Actor {
    /// Whoever runs a command on the data itself, and so could change anything anyway.
    pub fn local() -> Self {
        Self { may_notify: true, ..Self::built_in("command line", Role::Admin, Door::Cli) }
    }

    pub fn responder() -> Self {
        Self::built_in("responder", Role::Editor, Door::Responder)
    }

    fn built_in(name: &str, role: Role, door: Door) -> Self {
        Self { name: name.into(), role, user_id: None, token_id: None, may_notify: false, door }
    }

    /// Anyone but the responder, an assistant's token included.
    pub fn is_person(&self) -> bool {
        self.door != Door::Responder
    }

    pub fn require(&self, role: Role) -> Result<()> {
        if self.role >= role {
            return Ok(());
        }
        Err(Error::Forbidden(format!(
            "this needs the {role} role, and {} acts as {}; use a write token of someone who has it",
            self.name, self.role
        )))
    }

    /// A viewer who is signed in may change their own password, but a token that acts as a viewer
    /// changes nothing.
    pub fn require_to_write(&self, role: Role) -> Result<()> {
        self.require(if self.token_id.is_some() { role.max(Role::Editor) } else { role })
    }

    /// Passes unless `notify` asks for what this actor was not granted.
    pub fn require_notify(&self, notify: bool) -> Result<()> {
        if self.may_notify || !notify {
            return Ok(());
        }
        Err(Error::Forbidden(format!(
            "{} may not notify subscribers; go without, or use a token that was granted it",
            self.name
        )))
    }
}

impl Ops {
    /// Reads the token afresh every time, so that a revoked one fails on its next request.
    pub async fn authenticate(&self, token: &str, door: Door) -> Result<Actor> {
        let mut db = self.store.read().await?;
        let found = db.token_by_digest(random::digest(token)).await?;
        let (id, token) = found
            .filter(|(_, token)| token.expires_at.is_none_or(|end| self.clock.now() < end))
            .ok_or(Error::Unauthorized)?;
        let (name, owner_role) = match token.user_id {
            None => (format!("token \"{}\"", token.name), Role::Admin),
            Some(owner) => {
                let owner = db.user(owner).await?.ok_or(Error::Unauthorized)?;
                (format!("token \"{}\" of {}", token.name, owner.username), owner.role)
            }
        };
        Ok(Actor {
            name,
            role: token.scope.role(owner_role),
            user_id: token.user_id,
            token_id: Some(id),
            may_notify: token.may_notify,
            door,
        })
    }
}
