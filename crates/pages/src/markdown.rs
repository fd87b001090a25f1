//! The home page as Markdown, for terminals and assistants.

use itertools::Itertools;

use crate::snapshot::Component;
use crate::verdict::Verdict;
use crate::words::Words;
use crate::{Document, Placement, Snapshot, prose};

pub fn render(snapshot: &Snapshot, placement: Placement) -> String {
    let words = Words::of(snapshot.page.language);
    let age = words.get(if snapshot.is_stale { "stale" } else { "updated" });
    let mut blocks = vec![
        format!("# {}", inline(&snapshot.page.title)),
        format!("**{}**", inline(&Verdict::of(snapshot).sentence)),
        format!("{age} {}", words.moment(snapshot.taken_at)),
    ];
    for incident in snapshot.open_incidents() {
        let url = Document::Incident(incident.id).url(&snapshot.page, placement);
        blocks.push(format!("## [{}](<{url}>)", inline(&incident.title)));
        if let Some(update) = incident.updates.first() {
            blocks.extend([words.byline(update), quoted(&update.body)]);
        }
        blocks.extend(words.affected(&incident.affected).as_deref().map(inline));
    }
    for item in snapshot.coming_maintenance() {
        let title = format!("## {}", inline(&item.title));
        blocks.extend([title, words.turn(item.turn), quoted(&item.description)]);
        blocks.extend(words.affected(&item.affected).as_deref().map(inline));
    }
    for section in &snapshot.sections {
        blocks.push(format!("## {}", inline(&words.section(section))));
        blocks.push(section.components.iter().map(|it| line(it, words)).join("\n"));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn line(component: &Component, words: &Words) -> String {
    let uptime = words.uptime(component).map(|uptime| format!(" ({uptime})")).unwrap_or_default();
    format!("- {}: {}{uptime}", inline(&component.name), words.state(component.state))
}

fn quoted(markdown: &str) -> String {
    prose::text(markdown).lines().map(|line| format!("> {}", inline(line))).join("\n")
}

/// On one line, with nothing in it that a Markdown reader or a terminal would act on.
fn inline(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if r"\`*_[]<>#&~|".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}
