//! Keeping monitors' secrets and private targets out of what the public reads.

use std::net::IpAddr;

use belfry_checks::Settings;
use belfry_domain::secret::{self, MASK};
use belfry_domain::{Problems, Secret};
use itertools::Itertools;
use serde_json::Value;

use crate::{Result, Writing};

const PRIVATE_SUFFIXES: &[&str] =
    &[".internal", ".local", ".localhost", ".lan", ".corp", ".home.arpa", ".svc", ".consul"];

impl Writing<'_> {
    /// Takes pairs of a field and its text. The responder is exempt: it words only public facts,
    /// and a component that an operator named after its address must not silence it.
    pub(crate) async fn check_public(&mut self, texts: &[(&str, &str)]) -> Result<()> {
        let texts = texts.iter().filter(|(_, text)| !text.is_empty());
        let texts = texts.map(|(field, text)| (*field, text.to_lowercase())).collect_vec();
        if texts.is_empty() || !self.actor.is_person() {
            return Ok(());
        }
        let prose = texts.iter().map(|(_, text)| text.as_str()).collect_vec();
        for (monitor, word) in self.tx.private_words_near(&prose).await? {
            if let Some((field, _)) = texts.iter().find(|(_, text)| holds(text, &word)) {
                let reason = format!(
                    "would show the public a secret or the private target of monitor {monitor}; \
                     name the service as its customers know it"
                );
                return Err(Problems::one(*field, reason).into());
            }
        }
        Ok(())
    }
}

/// Whether `word` stands in `text` on its own, so that 10.0.0.1 is not found in 10.0.0.15.
fn holds(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + word.len()..].starts_with(char::is_alphanumeric)
    })
}

/// What public text must not hold of this monitor, in lower case.
///
/// Headers, bodies and queries are masked whole but hold plain words too, and refusing
/// "production" would block an honest report. Of those, only what looks like a credential counts.
pub(crate) fn private_words(settings: &Settings, push_token: Option<&Secret>) -> Vec<String> {
    let (masked, revealed) = (secret::masked(settings), secret::reveal(settings));
    let fields = masked.as_object().into_iter().flatten();
    let passwords = fields.filter(|(name, value)| *value == MASK && *name != "http_body");
    let passwords = passwords.filter_map(|(name, _)| revealed.get(name).and_then(Value::as_str));
    let login = url::Url::parse(settings.target().expose()).ok();
    let passwords = passwords.chain(login.as_ref().and_then(url::Url::password));

    let secrets = secret::secrets_of(settings);
    let pieces = secrets.iter().flat_map(|it| it.split(|c| " \t\r\n\"'=&;,:{}[]".contains(c)));
    let credentials = pieces.filter(|piece| looks_like_a_credential(piece));

    let host = settings.host().map(ToString::to_string);
    let target = host.as_ref().and_then(|host| private_target(host, settings.target().expose()));
    let words = passwords.filter(|password| password.len() >= 4).chain(credentials);
    let words = words.chain(push_token.map(Secret::expose)).chain(target);
    words.map(str::to_lowercase).unique().collect()
}

fn looks_like_a_credential(piece: &str) -> bool {
    let has = |class: fn(char) -> bool| piece.contains(class);
    let is_mixed = has(char::is_numeric) && has(char::is_alphabetic);
    piece.len() >= 8 && is_mixed || piece.len() >= 14 && !piece.contains('/')
}

/// The part of a target that the public has no business seeing: an address, an internal name, or a
/// host with its port. A site's public name is fine, and so is a bare word such as `search`.
fn private_target<'a>(host: &'a str, target: &'a str) -> Option<&'a str> {
    let host = host.trim_matches(['[', ']']);
    if host.parse::<IpAddr>().is_ok() || PRIVATE_SUFFIXES.iter().any(|it| host.ends_with(it)) {
        return Some(host);
    }
    let start = target.to_ascii_lowercase().find(&format!("{host}:"))?;
    let port = target[start + host.len() + 1..].bytes().take_while(u8::is_ascii_digit).count();
    (port > 0).then(|| &target[start..start + host.len() + 1 + port])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn credentials_and_private_targets_count_and_plain_words_do_not() {
        for (settings, expected) in [
            (json!({ "target": "https://shop.example.com/?env=production" }), vec![]),
            (json!({ "target": "https://shop.example.com/?key=K3y-0f-Mine" }), vec!["k3y-0f-mine"]),
            (json!({ "target": "http://ann:swordfish@10.0.0.5/" }), vec!["swordfish", "10.0.0.5"]),
            (json!({ "monitor_type": "tcp", "target": "search:9200" }), vec!["search:9200"]),
            (
                json!({
                    "target": "https://db.prod.internal/",
                    "http_headers": { "Accept": "application/json", "X-Key": "Bearer abc123def" },
                }),
                vec!["abc123def", "db.prod.internal"],
            ),
        ] {
            let settings = serde_json::from_value(settings).unwrap();
            assert_eq!(private_words(&settings, None), expected);
        }
    }

    #[test]
    fn a_word_is_not_found_inside_a_longer_one() {
        assert!(holds("(10.0.0.1).", "10.0.0.1"));
        assert!(!holds("10.0.0.15", "10.0.0.1"));
    }
}
