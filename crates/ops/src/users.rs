//! Users and their roles. Once there is an admin, there is always one.

use belfry_domain::access::Role;
use belfry_domain::id::UserId;
use belfry_domain::{Problems, Secret};
use belfry_store::Tx;
use belfry_store::access::User;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sign_in::passwords;
use crate::{
    About, Command, Cursor, Done, Entry, Error, Found, Limit, List, Operation, Query, Reading,
    Result, Writing,
};

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<ListUsers>(),
        Entry::command::<CreateUser>(),
        Entry::query::<GetUser>(),
        Entry::command::<UpdateUser>(),
        Entry::command::<DeleteUser>(),
    ]
}

/// List the users.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListUsers {
    pub limit: Limit,
    pub cursor: Option<Cursor>,
}

impl Operation for ListUsers {
    const ABOUT: About = About::admin("list_users").get("/users");
    type Output = List<User>;
}

impl Query for ListUsers {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let slice = self.limit.after(self.cursor);
        Ok(List::new(cx.db.users(slice).await?, slice, |user| user.id))
    }
}

/// Get one user.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetUser {
    pub id: UserId,
}

impl Operation for GetUser {
    const ABOUT: About = About::admin("get_user").get("/users/{id}");
    type Output = User;
}

impl Query for GetUser {
    async fn run(self, cx: &mut Reading<'_>) -> Result<User> {
        cx.db.user(self.id).await?.found("user", self.id)
    }
}

/// Add a user.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateUser {
    #[schemars(length(min = 1, max = 150))]
    pub username: String,
    pub role: Role,
    /// A user without one can still own tokens.
    #[schemars(length(min = 8, max = 256))]
    pub password: Option<Secret>,
}

impl Operation for CreateUser {
    const ABOUT: About = About::admin("create_user").create("/users");
    type Output = User;
}

impl Command for CreateUser {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<User>> {
        let username = free_username(&mut cx.tx, &self.username, None).await?;
        let user = cx.tx.add_user(&username, self.role, cx.now).await?;
        if let Some(password) = self.password {
            passwords::set(&mut cx.tx, user.id, password).await?;
        }
        let id = user.id;
        Ok(Done::new(user, format!("added {username} as {}", self.role)).on(id))
    }
}

/// Change a user's name, role or password. Their tokens follow the role at once, and a new
/// password signs them out everywhere.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UpdateUser {
    pub id: UserId,
    #[schemars(length(min = 1, max = 150))]
    pub username: Option<String>,
    pub role: Option<Role>,
    #[schemars(length(min = 8, max = 256))]
    pub password: Option<Secret>,
    /// For someone who lost both their authenticator and their recovery codes.
    #[serde(default)]
    pub remove_second_factor: bool,
}

impl Operation for UpdateUser {
    const ABOUT: About = About::admin("update_user").patch("/users/{id}");
    type Output = User;
}

impl Command for UpdateUser {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<User>> {
        let mut user = cx.tx.user(self.id).await?.found("user", self.id)?;
        if let Some(username) = &self.username {
            user.username = free_username(&mut cx.tx, username, Some(user.id)).await?;
        }
        if let Some(role) = self.role.filter(|role| *role != user.role) {
            keep_an_admin_without(&mut cx.tx, &user).await?;
            user.role = role;
        }
        let password = if self.password.is_some() { ", with a new password" } else { "" };
        let factor = if self.remove_second_factor { ", without a second factor" } else { "" };
        let summary = format!("changed {}, now {}{password}{factor}", user.username, user.role);
        cx.tx.update_user(&user).await?;
        if let Some(password) = self.password {
            passwords::set(&mut cx.tx, user.id, password).await?;
            cx.tx.end_sessions(user.id, None).await?;
        }
        if self.remove_second_factor {
            cx.tx.set_second_factor(user.id, None).await?;
        }
        Ok(Done::new(user, summary).on(self.id))
    }
}

/// Delete a user, which revokes their tokens.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct DeleteUser {
    pub id: UserId,
}

impl Operation for DeleteUser {
    const ABOUT: About = About::admin("delete_user").delete("/users/{id}");
    type Output = ();
}

impl Command for DeleteUser {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let user = cx.tx.user(self.id).await?.found("user", self.id)?;
        keep_an_admin_without(&mut cx.tx, &user).await?;
        cx.tx.delete_user(user.id).await?;
        Ok(Done::new((), format!("deleted {}", user.username)).on(user.id))
    }
}

pub(crate) async fn free_username(
    tx: &mut Tx,
    username: &str,
    owner: Option<UserId>,
) -> Result<String> {
    Problems::of_text("username", username, 1..=150)?;
    let username = username.trim();
    match tx.user_named(username).await? {
        Some(user) if Some(user.id) != owner => {
            Err(Error::Conflict(format!("there is already a user named {}", user.username)))
        }
        _ => Ok(username.to_owned()),
    }
}

async fn keep_an_admin_without(tx: &mut Tx, user: &User) -> Result<()> {
    if user.role == Role::Admin && tx.admin_count().await? == 1 {
        let name = &user.username;
        return Err(Error::Conflict(format!("{name} is the only admin; make another one first")));
    }
    Ok(())
}
