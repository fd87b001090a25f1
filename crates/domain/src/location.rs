//! Where checks run: the server, or a probe on another network.

use std::time::Duration;

use crate::{Problems, Time, word_enum};

pub const MOST_FOR_A_MONITOR: usize = 32;
/// How long a probe may go unheard.
pub const SILENT_AFTER: Duration = Duration::from_secs(30);

const LONGEST_NAME: usize = 40;

word_enum! {
    pub enum Presence {
        /// Its probe has never connected.
        Waiting = "waiting",
        Online = "online",
        Silent = "silent",
    }
}

impl Presence {
    pub fn of(last_seen_at: Option<Time>, now: Time) -> Self {
        match last_seen_at {
            None => Self::Waiting,
            Some(at) if at + SILENT_AFTER < now => Self::Silent,
            Some(_) => Self::Online,
        }
    }
}

/// The name that someone means by `typed`.
pub fn name(typed: &str) -> String {
    typed.trim().to_lowercase()
}

/// [`name`], if a new location may have it. It goes into URLs and metrics as it is.
pub fn new_name(typed: &str) -> Result<String, Problems> {
    let name = name(typed);
    let is_plain = name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it));
    if !is_plain || !(1..=LONGEST_NAME).contains(&name.len()) {
        let reason = format!("must be 1 to {LONGEST_NAME} letters, digits, - or _, as in eu-west");
        return Err(Problems::one("name", reason));
    }
    Ok(name)
}
