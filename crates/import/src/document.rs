//! The configuration document that a file becomes, item by item, so that one that Belfry refuses
//! costs only itself.

use std::collections::{HashMap, HashSet};

use belfry_domain::Problems;
use belfry_domain::problem::Problem;
use itertools::Itertools;
use serde_json::Value;

use crate::fields::Fields;
use crate::item::{Fate, Item, Note, Section, one_line};
use crate::{channel, monitor, references, variables};

/// A thing is worth having without one of these.
const TRIMMINGS: &[&str] = &[
    "color",
    "custom_domain",
    "description",
    "favicon_url",
    "footer_text",
    "logo_url",
    "parent",
    "refresh_seconds",
    "theme",
];
/// Or without an entry of one of these.
const LINKS: &[&str] = &["monitors", "notifications", "sections", "status_pages", "tags"];

#[derive(Debug, Default)]
pub struct Document {
    items: Vec<Item>,
    /// How many items have asked for each name.
    names: HashMap<(Section, String), usize>,
    /// Of what is no item.
    notes: Vec<Note>,
}

impl Document {
    /// The items to apply.
    pub fn section(&self, section: Section) -> Value {
        let coming = self.items.iter().filter(|item| is_coming(item, section));
        coming.map(|item| Value::from(item.fields.clone())).collect()
    }

    /// The gravest first, and those with one reason together.
    pub fn notes(&self) -> Vec<Note> {
        let of_items = self.items.iter().flat_map(|item| {
            // Nothing else matters of an item that does not come.
            let last_word = [Fate::LeftOut, Fate::Kept].into_iter().find(|fate| item.has(*fate));
            let remarks = item.remarks.iter().filter(move |it| last_word.is_none_or(|w| w == it.0));
            remarks.map(|(fate, reason)| Note {
                fate: *fate,
                section: item.section,
                reason: reason.clone(),
                name: item.name.clone(),
            })
        });
        of_items.chain(self.notes.iter().cloned()).sorted().dedup().collect()
    }

    /// Whether this item is among those to apply.
    pub fn brings(&self, section: Section, name: &str) -> bool {
        self.items.iter().any(|item| is_coming(item, section) && item.name == name)
    }

    /// Takes problems with [`Self::section`], and gives up the least that removes them. Says
    /// whether any of them named an item.
    pub fn give_way(&mut self, section: Section, problems: &Problems) -> bool {
        let mut by_index = HashMap::new();
        for Problem { field, reason } in &problems.0 {
            let Some((index, path)) = field.trim_start_matches('[').split_once(']') else {
                continue;
            };
            let (field, reason) = (path.trim_start_matches('.').to_owned(), reason.clone());
            // One at a time, since dropping an entry moves those after it.
            by_index.extend(index.parse::<usize>().ok().map(|it| (it, Problem { field, reason })));
        }
        let coming = self.items.iter_mut().filter(|item| is_coming(item, section));
        let faulty = coming.enumerate().filter_map(|(at, item)| Some((item, by_index.get(&at)?)));
        let count = faulty.map(|(item, problem)| give_way(item, problem)).count();
        self.drop_loose_ends();
        count > 0
    }

    /// Leaves alone what Belfry has under these names. Says whether any was to be applied.
    pub fn keep(&mut self, section: Section, reasons: &HashMap<&str, String>) -> bool {
        let coming = self.items.iter_mut().filter(|item| is_coming(item, section));
        let differing = coming.filter_map(|item| Some((reasons.get(item.name.as_str())?, item)));
        differing.map(|(reason, item)| item.note(Fate::Kept, reason)).count() > 0
    }

    /// Takes away each reference to these monitors, whose names are those of others in Belfry.
    pub fn disown(&mut self, strangers: &HashSet<String>) {
        references::drop_strangers(&mut self.items, strangers);
    }

    pub fn leaves_out(&self, section: Section, name: &str) -> bool {
        self.items
            .iter()
            .any(|it| it.section == section && it.name == name && it.has(Fate::LeftOut))
    }

    pub fn note(&mut self, fate: Fate, section: Section, name: &str, reason: &str) {
        self.notes.push(Note { fate, section, reason: one_line(reason), name: one_line(name) });
    }

    /// Names the top-level keys that were not read.
    pub(crate) fn note_rest(&mut self, file: &Fields) {
        for name in file.0.keys() {
            self.note(Fate::LeftOut, Section::Settings, name, "Belfry has no use for it");
        }
    }

    /// Returns what other items are to call it.
    pub(crate) fn add(&mut self, mut item: Item) -> String {
        if !self.claim_name(&mut item) {
            return item.name;
        }
        let unset = item.fields.iter().filter_map(|(field, value)| {
            Some(Problem { field: field.clone(), reason: variables::objection(value)? })
        });
        for problem in unset.collect_vec() {
            match TRIMMINGS.contains(&problem.field.as_str()) {
                true => give_way(&mut item, &problem),
                false if item.has(Fate::LeftOut) => {}
                false => item.note(Fate::LeftOut, problem.reason),
            }
        }
        let checked = match item.section {
            _ if item.has(Fate::LeftOut) => Ok(()),
            Section::Monitors => monitor::finish(&mut item),
            Section::Channels => channel::check(&item),
            _ => Ok(()),
        };
        if let Err(problems) = checked {
            item.note(Fate::LeftOut, problems.0.iter().map(told).join("; "));
        }
        let name = item.name.clone();
        self.items.push(item);
        name
    }

    /// Says whether it is a thing of its own: two tags of one name are one tag.
    fn claim_name(&mut self, item: &mut Item) -> bool {
        let claims = self.names.entry((item.section, item.name.to_lowercase())).or_default();
        *claims += 1;
        let field = match item.section {
            _ if *claims == 1 => return true,
            Section::Monitors => "key",
            Section::Channels => "name",
            other => return other != Section::Tags,
        };
        item.name = format!("{} ({claims})", item.name);
        item.fields.insert(field.into(), item.name.clone().into());
        self.claim_name(item)
    }

    pub(crate) fn drop_loose_ends(&mut self) {
        references::drop_left_out(&mut self.items);
    }
}

/// Without the word that was refused, which may be anything that the file held.
fn told(problem: &Problem) -> String {
    let Some((_, known)) = problem.reason.rsplit_once("` is not one of ") else {
        return problem.to_string();
    };
    Problem { field: problem.field.clone(), reason: format!("must be one of {known}") }.to_string()
}

fn is_coming(item: &Item, section: Section) -> bool {
    item.section == section && !item.has(Fate::LeftOut) && !item.has(Fate::Kept)
}

fn give_way(item: &mut Item, problem: &Problem) {
    let field = problem.field.split(['.', '[']).next().unwrap_or_default();
    let dropped = match field {
        _ if TRIMMINGS.contains(&field) => item.fields.shift_remove(field),
        _ if LINKS.contains(&field) => drop_entry(item, field, &problem.field[field.len()..]),
        _ => None,
    };
    match dropped {
        Some(_) => item.note(Fate::Changed, format!("it comes without {}", told(problem))),
        None => item.note(Fate::LeftOut, told(problem)),
    }
}

/// The innermost entry of a list that `path`, such as `[0].monitors[2].name`, leads through.
fn drop_entry(item: &mut Item, field: &str, path: &str) -> Option<Value> {
    let (list, index) = path.rsplit_once(']')?.0.rsplit_once('[')?;
    let pointer = list.replace(['[', '.'], "/").replace(']', "");
    let list = item.fields.get_mut(field)?.pointer_mut(&pointer)?.as_array_mut()?;
    let index = index.parse().ok().filter(|index| *index < list.len())?;
    Some(list.remove(index))
}
