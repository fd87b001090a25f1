//! Operators' Markdown as HTML. Any HTML in it is shown as text, links lead only to the web or to
//! mail, and an image becomes a link, so that a page never loads anything from a third party.

use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};

pub fn html(markdown: &str) -> String {
    // For each link that is open, whether it was kept.
    let mut links = Vec::new();
    let events = Parser::new_ext(markdown, Options::ENABLE_STRIKETHROUGH).filter_map(|event| {
        Some(match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            // Prose always stands beneath a second-level heading of the page's own.
            Event::Start(Tag::Heading { id, classes, attrs, .. }) => {
                Event::Start(Tag::Heading { level: HeadingLevel::H3, id, classes, attrs })
            }
            Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Heading(HeadingLevel::H3)),
            Event::Start(
                Tag::Link { link_type, dest_url, title, id }
                | Tag::Image { link_type, dest_url, title, id },
            ) => {
                let is_safe = link_type == LinkType::Email || leads_somewhere_safe(&dest_url);
                let is_kept = is_safe && links.is_empty();
                links.push(is_kept);
                is_kept.then_some(Event::Start(Tag::Link { link_type, dest_url, title, id }))?
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                links.pop()?.then_some(Event::End(TagEnd::Link))?
            }
            Event::SoftBreak => Event::HardBreak,
            other => other,
        })
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

/// The same words without their formatting. A link is followed by its address.
pub fn text(markdown: &str) -> String {
    let mut text = String::new();
    let mut addresses = Vec::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Text(part) | Event::Code(part) | Event::Html(part) | Event::InlineHtml(part) => {
                text += &part;
            }
            Event::Start(Tag::Link { dest_url, .. }) => addresses.push(dest_url),
            Event::End(TagEnd::Link) => {
                let address = addresses.pop().filter(|it| !text.ends_with(it.as_ref()));
                text.extend(address.map(|address| format!(" ({address})")));
            }
            Event::Start(Tag::Item) => text += "- ",
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Item | TagEnd::List(_)) => {
                text += "\n";
            }
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_)) => text += "\n\n",
            _ => {}
        }
    }
    text.trim_end().to_owned()
}

fn leads_somewhere_safe(url: &str) -> bool {
    url.split_once(':').is_some_and(|(scheme, _)| {
        ["https", "http", "mailto"].iter().any(|safe| scheme.eq_ignore_ascii_case(safe))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn formatting_is_kept_and_everything_active_is_not() {
        for (markdown, expected) in [
            (
                "**Now** [fixed](https://a.test)",
                r#"<strong>Now</strong> <a href="https://a.test">fixed</a>"#,
            ),
            ("<script>alert(1)</script>", "&lt;script&gt;alert(1)&lt;/script&gt;"),
            ("a <b onclick=x>b", "a &lt;b onclick=x&gt;b"),
            ("[here](javascript:alert(1))", "here"),
            ("![graph](https://a.test/g.png)", r#"<a href="https://a.test/g.png">graph</a>"#),
        ] {
            assert_eq!(html(markdown), format!("<p>{expected}</p>\n"));
        }
    }

    #[test]
    fn plain_text_keeps_the_words_and_where_links_lead() {
        let markdown = "**Pay\\_API** is [back](https://a.test).\n\n- one\n- two";
        assert_eq!(text(markdown), "Pay_API is back (https://a.test).\n\n- one\n- two");
    }

    proptest! {
        #[test]
        fn only_plain_elements_and_safe_links_ever_come_out(
            markdown in r#"(<|>|!|\[|\]|\(|\)|"|`|#|\n| |img|script|javascript:|https://a|&#58;){0,30}"#,
        ) {
            for tag in html(&markdown).split('<').skip(1) {
                let name = tag.trim_start_matches('/').split([' ', '>']).next().unwrap();
                let plain = ["p", "a", "br", "h3", "pre", "code", "blockquote"];
                prop_assert!(plain.contains(&name), "{tag}");
                prop_assert!(!tag.starts_with("a ") || tag.starts_with("a href=\"https:"), "{tag}");
            }
        }
    }
}
