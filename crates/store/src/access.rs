//! Users and their tokens. Neither a password nor a token is stored, only what verifies one.

use belfry_domain::Time;
use belfry_domain::access::{Role, Scope};
use belfry_domain::id::{TokenId, UserId};
use schemars::JsonSchema;
use serde::Serialize;

use crate::sql::Record;
use crate::{Db, Result, Slice, Tx};

record! {
    #[derive(Serialize, JsonSchema)]
    pub struct User {
        pub id: UserId,
        pub username: String,
        pub role: Role,
        pub created_at: Time,
    }
}

record! {
    #[derive(Serialize, JsonSchema)]
    pub struct Token {
        pub name: String,
        /// The token's first characters, by which to recognise it.
        pub prefix: String,
        pub scope: Scope,
        /// Whether it may notify subscribers.
        pub may_notify: bool,
        /// Its owner. Without one it belongs to the installation, and acts as an admin's would.
        pub user_id: Option<UserId>,
        pub created_at: Time,
        pub expires_at: Option<Time>,
    }
}

impl Db {
    pub async fn users(&mut self, slice: Slice) -> Result<Vec<User>> {
        let sql = format!("SELECT {} FROM users WHERE id > $1 ORDER BY id LIMIT $2", User::COLUMNS);
        self.all(&sql, params![slice.above(), slice.limit]).await
    }

    pub async fn user(&mut self, id: UserId) -> Result<Option<User>> {
        self.find("users", "id", id).await
    }

    /// In any letter case.
    pub async fn user_named(&mut self, username: &str) -> Result<Option<User>> {
        self.find("users", "username_key", username.to_lowercase()).await
    }

    pub async fn admin_count(&mut self) -> Result<u64> {
        self.one("SELECT COUNT(*) FROM users WHERE role = $1", params![Role::Admin]).await
    }

    pub async fn tokens(&mut self, slice: Slice) -> Result<Vec<(TokenId, Token)>> {
        let sql =
            format!("SELECT id, {} FROM tokens WHERE id > $1 ORDER BY id LIMIT $2", Token::COLUMNS);
        self.all(&sql, params![slice.above(), slice.limit]).await
    }

    pub async fn token_by_digest(&mut self, digest: [u8; 32]) -> Result<Option<(TokenId, Token)>> {
        let sql = format!("SELECT id, {} FROM tokens WHERE digest = $1", Token::COLUMNS);
        self.optional(&sql, params![digest]).await
    }
}

impl Tx {
    pub async fn add_user(&mut self, username: &str, role: Role, now: Time) -> Result<User> {
        let sql = format!(
            "INSERT INTO users (username, username_key, role, created_at) VALUES ($1, $2, $3, $4)
             RETURNING {}",
            User::COLUMNS
        );
        self.one(&sql, params![username, username.to_lowercase(), role, now]).await
    }

    pub async fn update_user(&mut self, user: &User) -> Result<()> {
        let sql = "UPDATE users SET username = $2, username_key = $3, role = $4 WHERE id = $1";
        let key = user.username.to_lowercase();
        self.execute(sql, params![user.id, user.username, key, user.role]).await.map(drop)
    }

    pub async fn set_password_hash(&mut self, id: UserId, hash: &str) -> Result<()> {
        let sql = "UPDATE users SET password_hash = $2 WHERE id = $1";
        self.execute(sql, params![id, hash]).await.map(drop)
    }

    /// With their tokens.
    pub async fn delete_user(&mut self, id: UserId) -> Result<()> {
        self.delete("users", &[id]).await
    }

    pub async fn add_token(&mut self, token: &Token, digest: [u8; 32]) -> Result<TokenId> {
        let head = format!("INSERT INTO tokens (digest, {})", Token::COLUMNS);
        let values = [row![digest].into(), token.values()].concat();
        self.insert_one(&head, &values).await
    }

    /// Returns its name, if there was such a token.
    pub async fn delete_token(&mut self, id: TokenId) -> Result<Option<String>> {
        self.optional("DELETE FROM tokens WHERE id = $1 RETURNING name", params![id]).await
    }
}
