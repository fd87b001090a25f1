//! A line that says what just happened. It travels in the redirect's address, sealed with the
//! session, so nothing is stored and no link from elsewhere can put words on the screen.

use aws_lc_rs::hmac;
use belfry_domain::text;
use url::form_urlencoded::Serializer;

use super::visit::Visit;

pub const PARAMETERS: [&str; 2] = ["notice", "seal"];
const LONGEST: usize = 400;

pub struct Notice {
    pub text: String,
    pub is_bad: bool,
}

impl Notice {
    pub fn good(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_bad: false }
    }

    pub fn bad(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_bad: true }
    }

    pub fn query(&self, session: &str) -> String {
        let mark = if self.is_bad { '!' } else { '.' };
        let notice = format!("{mark}{}", text::shorten(&self.text, LONGEST));
        let seal = hex::encode(hmac::sign(&key(session), notice.as_bytes()));
        Serializer::new(String::new())
            .extend_pairs(PARAMETERS.into_iter().zip([notice, seal]))
            .finish()
    }

    pub fn of(visit: &Visit) -> Option<Self> {
        let [notice, seal] = PARAMETERS.map(|name| visit.query.last(name));
        hmac::verify(&key(visit.session()), notice?.as_bytes(), &hex::decode(seal?).ok()?).ok()?;
        let (mark, text) = notice?.split_at_checked(1)?;
        Some(Self { text: text.into(), is_bad: mark == "!" })
    }
}

fn key(session: &str) -> hmac::Key {
    hmac::Key::new(hmac::HMAC_SHA256, session.as_bytes())
}
