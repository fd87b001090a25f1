//! Passwords are kept as Argon2id hashes, with the library's default cost.

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use belfry_domain::id::UserId;
use belfry_domain::{Problems, Secret};
use belfry_store::Tx;
use tokio::sync::Semaphore;

use crate::Result;

/// A hash takes 19 MiB and a core, so a flood of sign-ins waits here and starves no check.
static HASHING: Semaphore = Semaphore::const_new(1);

pub async fn set(tx: &mut Tx, user: UserId, password: Secret) -> Result<()> {
    Problems::of_text("password", password.expose(), 8..=256)?;
    // Not in the queue, since the caller holds the store's one writer.
    let hash = off_thread(move || hash(&password)).await;
    Ok(tx.set_password_hash(user, &hash).await?)
}

/// Takes as long without a hash as with one, so that the time does not tell which names exist.
pub async fn is_right(password: Secret, stored: Option<String>) -> bool {
    let turn = HASHING.acquire().await;
    off_thread(move || {
        let _until_done = turn;
        let Some(stored) = stored else {
            std::hint::black_box(hash(&password));
            return false;
        };
        Argon2::default().verify_password(password.expose().as_bytes(), stored.as_str()).is_ok()
    })
    .await
}

fn hash(password: &Secret) -> String {
    let hash = Argon2::default().hash_password(password.expose().as_bytes());
    hash.expect("the default parameters suit a password that fits in a request").to_string()
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work).await.expect("hashing does not panic")
}
