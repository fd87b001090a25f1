//! Live updates that send only what changed.
//!
//! A template wraps an element in `<!--part-->` and `<!--/part-->`, and it goes out named by the
//! digest of its content. The script asks for the screen again and lists the names that it holds.
//! Those parts come back as their names alone, and an unchanged screen as nothing. Users' text is
//! escaped, so it cannot hold a marker.

use std::collections::HashSet;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hasher};

use axum::response::{Html, IntoResponse, Response};
use http::{HeaderMap, StatusCode};

use super::browser::header_text;

pub fn reply(headers: &HeaderMap, page: &str) -> Response {
    let held: HashSet<_> =
        header_text(headers, "belfry-held").unwrap_or_default().split(' ').collect();
    let whole = name_of(page);
    if held.contains(whole.as_str()) {
        return StatusCode::NO_CONTENT.into_response();
    }
    Html(without(page, &held).replacen("<body", &format!("<body data-part=\"{whole}\""), 1))
        .into_response()
}

fn without(page: &str, held: &HashSet<&str>) -> String {
    let mut pieces = page.split("<!--part-->");
    let mut sent = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (part, after) =
            piece.split_once("<!--/part-->").expect("parts are closed, and not nested");
        let (tag, content) = part.split_once('>').expect("a part is an element");
        let name = name_of(part);
        let written = match held.contains(name.as_str()) {
            true => write!(sent, "<template data-held=\"{name}\"></template>{after}"),
            false => write!(sent, "{tag} data-part=\"{name}\">{content}{after}"),
        };
        written.expect("a string takes any text");
    }
    sent
}

fn name_of(text: &str) -> String {
    let mut hasher = DefaultHasher::new();
    hasher.write(text.as_bytes());
    format!("{:012x}", hasher.finish() >> 16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_that_is_held_is_sent_as_its_name() {
        let page = "<ul><!--part--><li>a</li><!--/part--><!--part--><li>b</li><!--/part--></ul>";
        let [a, b] = ["<li>a</li>", "<li>b</li>"].map(name_of);
        assert_eq!(
            without(page, &HashSet::from([a.as_str()])),
            format!(r#"<ul><template data-held="{a}"></template><li data-part="{b}">b</li></ul>"#)
        );
    }
}
