//! Secrets are masked unless revealed by name.
//!
//! [`Secret`] and [`Address`] print and serialize masked. Only inside [`reveal`] do they serialize
//! whole, so a type that holds them needs no list of its secret fields.

mod address;
mod restore;

use std::cell::RefCell;
use std::cmp::Reverse;
use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

pub use self::address::Address;
pub use self::restore::restore;

pub const MASK: &str = "••••••";

/// Shorter values, such as the `1` of `?v=1`, are too common in ordinary text to scrub.
const SHORTEST_SCRUBBED: usize = 4;

thread_local! {
    /// The secrets serialized so far, while a `reveal` runs on this thread.
    static REVEALED: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// `value` as JSON, with its secrets in the clear.
pub fn reveal(value: &impl Serialize) -> Value {
    open(value).0
}

/// `value` as JSON, with its secrets masked.
pub fn masked(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("settings have only text keys")
}

/// [`reveal`] or [`masked`], for an export that may be either.
pub fn shown(value: &impl Serialize, with_secrets: bool) -> Value {
    if with_secrets { reveal(value) } else { masked(value) }
}

/// Every secret that `value` holds.
pub fn secrets_of(value: &impl Serialize) -> Vec<String> {
    open(value).1
}

fn open(value: &impl Serialize) -> (Value, Vec<String>) {
    struct Close;
    impl Drop for Close {
        fn drop(&mut self) {
            REVEALED.set(None);
        }
    }

    let _even_on_panic = Close;
    REVEALED.set(Some(Vec::new()));
    (masked(value), REVEALED.take().unwrap_or_default())
}

/// Notes the secrets and says yes, if a `reveal` is running.
fn revealing<'a>(secrets: impl Iterator<Item = &'a str>) -> bool {
    REVEALED.with_borrow_mut(|revealed| {
        revealed.as_mut().map(|found| found.extend(secrets.map(str::to_owned))).is_some()
    })
}

/// `text` without these secrets, in the forms that servers echo, and with every URL in it masked.
pub fn scrub(text: &str, secrets: &[String]) -> String {
    let mut forms: Vec<String> = secrets.iter().flat_map(|secret| forms_of(secret)).collect();
    forms.retain(|form| form.chars().count() >= SHORTEST_SCRUBBED);
    forms.sort_by_key(|form| Reverse(form.len()));
    let text = forms.iter().fold(text.to_owned(), |text, form| text.replace(form, MASK));
    address::mask_all(&text)
}

fn forms_of(secret: &str) -> Vec<String> {
    if secret.chars().count() < SHORTEST_SCRUBBED {
        return Vec::new();
    }
    let credential = secret.split_once(' ').filter(|(scheme, _)| {
        ["bearer", "basic", "token"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
    });
    vec![
        secret.to_owned(),
        credential.map_or("", |(_, credential)| credential).to_owned(),
        crate::text::json_escaped(secret),
        percent_decode_str(secret).decode_utf8_lossy().into_owned(),
        utf8_percent_encode(secret, NON_ALPHANUMERIC).to_string(),
        url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
        BASE64_STANDARD_NO_PAD.encode(secret),
    ]
}

/// Text that is secret as a whole.
#[derive(Clone, Default, PartialEq, Eq, Hash, JsonSchema)]
#[schemars(inline, description = "")]
pub struct Secret(Box<str>);

impl Secret {
    pub fn new(text: impl Into<Box<str>>) -> Self {
        Self(text.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

impl Serialize for Secret {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let shown = self.is_empty() || revealing([self.expose()].into_iter());
        to.serialize_str(if shown { self.expose() } else { MASK })
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        unmasked(from).map(Self::new)
    }
}

fn unmasked<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    let text = String::deserialize(from)?;
    if text.contains(MASK) {
        return Err(serde::de::Error::custom(
            "holds the mask, which keeps a stored secret only while its destination stays the \
             same; send the secret itself",
        ));
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn settings() -> (Secret, Address) {
        (Secret::new("hunter2"), Address::new("https://ann:s3cret@example.com/a?key=k3y!"))
    }

    #[test]
    fn secrets_show_only_when_revealed() {
        let shown = json!([MASK, format!("https://ann:{MASK}@example.com/a?key={MASK}")]);
        assert_eq!(reveal(&settings())[0], "hunter2");
        assert_eq!(masked(&settings()), shown);
        assert!(!format!("{:?}", settings()).contains("s3cret"));
        assert_eq!(secrets_of(&settings()), ["hunter2", "s3cret", "k3y!"]);
    }

    #[test]
    fn a_returned_mask_keeps_the_secret_even_when_the_path_changes() {
        let mut input = json!([MASK, format!("https://ann:{MASK}@example.com/b?x=1&key={MASK}")]);
        restore(&mut input, &reveal(&settings()));
        assert_eq!(input, json!(["hunter2", "https://ann:s3cret@example.com/b?x=1&key=k3y!"]));
    }

    #[test]
    fn a_mask_that_stands_for_nothing_is_refused() {
        assert!(serde_json::from_value::<Secret>(json!(MASK)).is_err());
    }

    #[test]
    fn echoed_secrets_and_other_urls_are_scrubbed() {
        let secrets = ["Bearer abcd1234".to_owned(), "p@ss word".to_owned()];
        let text = "bad abcd1234 for p%40ss+word, see (https://tok@example.com/?a=b) now";
        assert_eq!(
            scrub(text, &secrets),
            format!("bad {MASK} for {MASK}, see (https://{MASK}@example.com/?a={MASK}) now")
        );
    }
}
