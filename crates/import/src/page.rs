//! What every tool's status pages need on their way over.

use serde_json::{Value, json};

use crate::item::{Fate, Item};

impl Item {
    /// Adds a component at the end of the section of this name.
    pub fn show(&mut self, section: &str, component: Value) {
        let sections = self.fields.entry("sections").or_insert(json!([]));
        let sections = sections.as_array_mut().expect("sections are a list");
        let name = section.trim();
        let place = sections.iter().position(|it| it["name"] == name).unwrap_or_else(|| {
            sections.push(json!({ "name": name, "monitors": [] }));
            sections.len() - 1
        });
        sections[place]["monitors"].as_array_mut().expect("monitors are a list").push(component);
    }

    pub fn drop_style(&mut self, css: Option<String>) {
        // Uptime Kuma starts every page with an empty rule.
        if css.is_some_and(|css| css.contains([':', '@'])) {
            self.note(
                Fate::Changed,
                "it comes without its CSS, which was for another page's markup",
            );
        }
    }
}
