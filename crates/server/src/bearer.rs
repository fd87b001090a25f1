//! The one reader of the Authorization header. A scheme's name may be in any case.

use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use base64::prelude::{BASE64_STANDARD, Engine};
use belfry_domain::access::Door;
use belfry_ops::{Actor, Error, Ops, Result};

pub const CHALLENGE: &str = "Bearer realm=\"Belfry\"";

/// By bearer token alone: a browser that knows a Basic login adds it to other sites' requests too.
pub async fn authenticate(ops: &Ops, headers: &HeaderMap, door: Door) -> Result<Actor> {
    ops.authenticate(token(headers).ok_or(Error::Unauthorized)?, door).await
}

pub fn token(headers: &HeaderMap) -> Option<&str> {
    credential(headers, "bearer")
}

/// Of a Basic login, under any user name.
pub fn password(headers: &HeaderMap) -> Option<String> {
    let login = BASE64_STANDARD.decode(credential(headers, "basic")?).ok()?;
    Some(str::from_utf8(&login).ok()?.split_once(':')?.1.to_owned())
}

/// For senders and scrapers, some of which can be given nothing but a login.
pub fn token_or_password(headers: &HeaderMap) -> Option<String> {
    token(headers).map(str::to_owned).or_else(|| password(headers))
}

fn credential<'a>(headers: &'a HeaderMap, scheme: &str) -> Option<&'a str> {
    let (given, credential) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    given.eq_ignore_ascii_case(scheme).then(|| credential.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_scheme_is_read_in_any_case_and_never_as_the_other() {
        let login = |text: &[u8]| BASE64_STANDARD.encode(text);
        for (header, as_token, as_password) in [
            ("Bearer bf_a".into(), Some("bf_a"), None),
            ("bEARER   bf_a ".into(), Some("bf_a"), None),
            (format!("Basic {}", login(b":bf_a")), None, Some("bf_a")),
            (format!("basic  {}", login("ann:é: b".as_bytes())), None, Some("é: b")),
            (format!("Basic {}", login(b"no colon")), None, None),
            (format!("Basic {}", login(b"ann:\xff")), None, None),
            ("Basic ann:bf_a".into(), None, None),
            ("Digest bf_a".into(), None, None),
            ("bf_a".into(), None, None),
        ] {
            let headers = HeaderMap::from_iter([(AUTHORIZATION, header.parse().unwrap())]);
            assert_eq!(token(&headers), as_token, "{header}");
            assert_eq!(password(&headers).as_deref(), as_password, "{header}");
            assert_eq!(token_or_password(&headers).as_deref(), as_token.or(as_password));
        }
    }
}
