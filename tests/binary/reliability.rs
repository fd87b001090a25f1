//! docs/reliability.md may name only tests that exist.

use std::fs;
use std::path::Path;

/// A test is named as a link to its file: ``[`name`](../path)``.
#[test]
fn every_promise_names_a_test_and_every_test_named_exists() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs");
    let page = fs::read_to_string(docs.join("reliability.md")).unwrap();
    let tables = page.split("| Promise | Test |\n|---|---|\n").skip(1);
    let rows: Vec<_> = tables.flat_map(|it| it.lines().take_while(|row| !row.is_empty())).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let (_, tests) = row.trim_end_matches(" |").rsplit_once(" | ").expect(row);
        for link in tests.split(", ") {
            let link = link.strip_prefix("[`").and_then(|link| link.strip_suffix(')'));
            let (name, path) = link.and_then(|link| link.split_once("`](")).expect(row);
            let source = fs::read_to_string(docs.join(path)).expect(path);
            assert!(defines_test(&source, name), "{path} has no test `{name}`");
        }
    }
}

/// In Rust, Python or JavaScript.
fn defines_test(source: &str, name: &str) -> bool {
    let is_marked = |(at, _): (usize, _)| {
        let above = str::rsplit(&source[..at], '\n').skip(1).map(str::trim_start);
        let mut attributes = above.take_while(|line| line.starts_with("#["));
        attributes.any(|line| line.starts_with("#[test") || line.starts_with("#[tokio::test"))
    };
    source.match_indices(&format!("fn {name}(")).any(is_marked)
        || (name.starts_with("test_") && source.contains(&format!("def {name}(")))
        || ['"', '\''].iter().any(|quote| source.contains(&format!("test({quote}{name}{quote}")))
}
