//! Operators' Markdown gives only harmless tags, and links only to the web or to mail.

use belfry_pages::prose;

use crate::{Target, on_text, texts};

pub const TARGET: Target = Target {
    name: "markdown",
    start: || on_text(run),
    seeds: || {
        texts(&[
            "# A\n\n1. **b** ~~c~~ `d`\n\n> <script>e</script>\n\n```js\nf\n```",
            "[![a](javascript:b)](https://c.test \"d\") <e@f.test> [g]\n\n[g]: data:h",
        ])
    },
};

const TAGS: &str = "a blockquote br code del em h3 hr li ol p pre strong ul";

fn run(markdown: &str) {
    prose::text(markdown);
    let html = prose::html(markdown).to_ascii_lowercase();
    for tag in html.split('<').skip(1) {
        let name = tag.trim_start_matches('/').split([' ', '>']).next().unwrap();
        assert!(TAGS.split(' ').any(|known| known == name), "{html}");
        if let Some(url) = tag.strip_prefix("a href=\"") {
            assert!(["http:", "https:", "mailto:"].iter().any(|it| url.starts_with(it)), "{html}");
        }
    }
}
