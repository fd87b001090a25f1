//! Each tool's file, and the document and the notes that it becomes.

mod conditions;
mod gatus;
mod kuma;
mod upptime;
mod vole;
mod weaving;

use belfry_import::{Import, Section};
use serde_json::Value;

/// With the one variable `TOKEN` set.
fn read(text: &str) -> Import {
    Import::of_text(text, &|name| (name == "TOKEN").then(|| "s3cret-t0ken".into())).unwrap()
}

fn notes(import: &Import) -> Vec<String> {
    let notes = import.document.notes().into_iter();
    notes.map(|it| format!("{}: {}: {}", it.fate, it.name, it.reason)).collect()
}

/// The item of this name has at least these fields. A null is a field that it lacks.
#[track_caller]
fn assert_has(import: &Import, section: Section, name: &str, fields: Value) {
    let all = import.document.section(section);
    let is_it = |it: &&Value| {
        ["key", "name", "slug", "title"].iter().find_map(|key| it.get(key)) == Some(&name.into())
    };
    let item = all.as_array().unwrap().iter().find(is_it);
    let item = item.unwrap_or_else(|| panic!("there is no {name}: {:#?}", notes(import)));
    for (field, expected) in fields.as_object().unwrap() {
        assert_eq!(&item[field], expected, "{field} of {item:#}");
    }
}

/// Each of these starts a note.
#[track_caller]
fn assert_notes(import: &Import, starts: &[&str]) {
    let notes = notes(import);
    for start in starts {
        assert!(notes.iter().any(|it| it.starts_with(start)), "no `{start}` in {notes:#?}");
    }
}

#[test]
fn a_file_of_no_known_tool_is_refused_with_what_to_do() {
    for (text, expected) in [
        ("services: {}", "is not Uptime Kuma's kuma.db"),
        ("", "is not Uptime Kuma's kuma.db"),
        (r#"{"monitorList": []}"#, "import its kuma.db"),
        ("settings: { history_days: 90 }\nmonitors: []", "belfry config apply"),
        ("endpoints:\n  - token: hunter2\n   url: [", "line 3"),
        ("endpoints:\n  - url: ${ANY}", "once its variables are filled in"),
    ] {
        let error = Import::of_text(text, &|_| Some("[hunter2".into())).err().unwrap().to_string();
        assert!(error.contains(expected) && !error.contains("hunter2"), "{error}");
    }
}
