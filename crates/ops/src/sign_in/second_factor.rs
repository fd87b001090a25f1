//! Codes from an authenticator app (RFC 6238), and recovery codes. Each code works once.

use aws_lc_rs::hmac;
use belfry_domain::id::UserId;
use belfry_domain::{Secret, Time};
use belfry_net::random;
use belfry_store::{Db, Tx};
use data_encoding::BASE32_NOPAD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::account::confirm;
use crate::{About, Action, Actor, Done, Error, Operation, Ops, Result};

const STEP_MILLIS: i64 = 30_000;
const KEY_BYTES: usize = 20;
const RECOVERY_CODES: usize = 10;

/// The key that an authenticator app shares with Belfry.
pub struct Authenticator(Vec<u8>);

impl Authenticator {
    pub fn random() -> Self {
        Self(random::digest(random::token(43))[..KEY_BYTES].to_vec())
    }

    pub fn parse(key: &str) -> Option<Self> {
        BASE32_NOPAD.decode(key.as_bytes()).ok().filter(|key| key.len() == KEY_BYTES).map(Self)
    }

    /// As a person types it into the app.
    pub fn key(&self) -> String {
        BASE32_NOPAD.encode(&self.0)
    }

    /// As a QR code gives it to the app.
    pub fn url(&self, username: &str) -> Url {
        let mut url = Url::parse("otpauth://totp/").expect("this is a URL");
        url.path_segments_mut().expect("it has a host").pop().push(&format!("Belfry:{username}"));
        url.query_pairs_mut().append_pair("secret", &self.key()).append_pair("issuer", "Belfry");
        url
    }

    pub fn code_at(&self, time: Time) -> String {
        self.code(time.millis() / STEP_MILLIS)
    }

    fn code(&self, step: i64) -> String {
        let key = hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, &self.0);
        let tag = hmac::sign(&key, &step.to_be_bytes());
        let tag = tag.as_ref();
        let at = usize::from(tag[tag.len() - 1] & 0xf);
        let number = u32::from_be_bytes([tag[at] & 0x7f, tag[at + 1], tag[at + 2], tag[at + 3]]);
        format!("{:06}", number % 1_000_000)
    }

    /// The step of this code, allowing for a clock that is one step out.
    fn step_of(&self, code: &str, now: Time) -> Option<i64> {
        let (current, given) = (now.millis() / STEP_MILLIS, digest(code));
        (current - 1..=current + 1).rfind(|step| digest(&self.code(*step)) == given)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct SecondFactor {
    key: Secret,
    last_step: i64,
    pub recovery_digests: Vec<String>,
}

pub(super) async fn load(db: &mut Db, user: UserId) -> Result<Option<SecondFactor>> {
    let sealed = db.credentials(user).await?.and_then(|it| it.second_factor);
    Ok(sealed.map(|sealed| db.store().unseal(&sealed)).transpose()?)
}

/// Uses up a code of either kind, and says which it was.
pub(super) async fn spend(
    tx: &mut Tx,
    user: UserId,
    code: &str,
    now: Time,
) -> Result<&'static str> {
    let mut factor = load(tx, user).await?.ok_or(Error::Unauthorized)?;
    let step = Authenticator::parse(factor.key.expose()).and_then(|it| it.step_of(code, now));
    let recovery = factor.recovery_digests.iter().position(|it| *it == digest(code));
    let means = match (step.filter(|step| *step > factor.last_step), recovery) {
        (Some(step), _) => {
            factor.last_step = step;
            "a password and an authenticator"
        }
        (None, Some(place)) => {
            factor.recovery_digests.remove(place);
            "a password and a recovery code"
        }
        (None, None) => return Err(Error::invalid("code", "is wrong, or has been used")),
    };
    let sealed = tx.store().seal(&factor);
    tx.set_second_factor(user, Some(sealed)).await?;
    Ok(means)
}

/// Spaces, hyphens and letter case do not matter.
fn digest(code: &str) -> String {
    let plain: String = code.chars().filter(char::is_ascii_alphanumeric).collect();
    hex::encode(random::digest(plain.to_ascii_lowercase()))
}

/// Its output is the recovery codes, which can never be read again.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct AddSecondFactor {
    pub key: Secret,
    /// The six digits that the app now shows.
    pub code: String,
    pub current_password: Secret,
}

impl Operation for AddSecondFactor {
    const ABOUT: About = About::viewer("add_second_factor");
    type Output = Vec<String>;
}

impl Action for AddSecondFactor {
    async fn run(self, ops: &Ops, actor: &Actor) -> Result<Done<Vec<String>>> {
        let user = confirm(ops, actor, self.current_password).await?;
        let last_step = Authenticator::parse(self.key.expose())
            .and_then(|authenticator| authenticator.step_of(&self.code, ops.clock.now()))
            .ok_or_else(|| Error::invalid("code", "does not match; check the device's clock"))?;
        let new_code = |_| format!("{}-{}", random::token(6), random::token(6)).to_lowercase();
        let codes: Vec<_> = (0..RECOVERY_CODES).map(new_code).collect();
        let recovery_digests = codes.iter().map(|code| digest(code)).collect();
        save(ops, user, Some(SecondFactor { key: self.key, last_step, recovery_digests })).await?;
        Ok(Done::new(codes, "added a second factor").on(user))
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RemoveSecondFactor {
    pub current_password: Secret,
}

impl Operation for RemoveSecondFactor {
    const ABOUT: About = About::viewer("remove_second_factor");
    type Output = ();
}

impl Action for RemoveSecondFactor {
    async fn run(self, ops: &Ops, actor: &Actor) -> Result<Done<()>> {
        let user = confirm(ops, actor, self.current_password).await?;
        save(ops, user, None).await?;
        Ok(Done::new((), "removed their second factor").on(user))
    }
}

async fn save(ops: &Ops, user: UserId, factor: Option<SecondFactor>) -> Result<()> {
    let mut tx = ops.store.edit().await?;
    tx.set_second_factor(user, factor.map(|factor| ops.store.seal(&factor))).await?;
    Ok(tx.commit().await?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_those_of_rfc_6238() {
        let authenticator = Authenticator(b"12345678901234567890".to_vec());
        for (seconds, code) in
            [(59, "287082"), (1_111_111_109, "081804"), (20_000_000_000, "353130")]
        {
            assert_eq!(authenticator.code_at(Time::from_millis(seconds * 1000)), code);
        }
    }
}
