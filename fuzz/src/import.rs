//! The text files of other tools.

use belfry_import::Import;

use crate::{Target, on_text, texts};

pub const TARGET: Target = Target {
    name: "import",
    start: || on_text(run),
    seeds: || {
        texts(&[
            include_str!("../../crates/import/tests/import/gatus.yaml"),
            include_str!("../../crates/import/tests/import/vole.yaml"),
            "sites: [{ name: A, url: $A, headers: ['B: c'] }, { check: ssl, url: a.test, port: 1 }]",
            "endpoints: [{ url: 'http://a.test', conditions: ['len([BODY].a[*][\"b\"]) == any(1,2)'] }]",
        ])
    },
};

fn run(text: &str) {
    let Ok(import) = Import::of_text(text, &|name| (name == "TOKEN").then(|| "a".into())) else {
        return;
    };
    for note in import.document.notes() {
        assert!(!(note.name + &note.reason).contains(char::is_control), "a note is one line");
    }
}
