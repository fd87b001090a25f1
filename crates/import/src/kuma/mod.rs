//! Uptime Kuma's `kuma.db`, of 1.23 or 2.x. Rows are read by their columns' names, so a column or a
//! table that a version lacks is simply empty.

mod body;
mod channels;
mod database;
mod history;
mod http;
mod maintenance;
mod monitors;
mod pages;
mod services;
mod weave;

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;
use serde_json::{Value, json};

use self::database::Database;
pub use self::history::History;
use self::monitors::Surroundings;
use crate::fields::Fields;
use crate::item::{Fate, Item, Section};
use crate::{Document, Error, Import, Result, Tool};

/// What the document calls each row of a table, by id.
type Names = HashMap<u64, String>;

pub fn read(path: &Path) -> Result<Import> {
    let database = Database::open(path)?;
    if !["monitor", "heartbeat", "notification"].iter().all(|table| database.has(table)) {
        return Err(Error::Content("is an SQLite database, but not Uptime Kuma's".into()));
    }
    let (mut document, mut settings) = (Document::default(), settings(&database)?);
    let tags = add_all(&database, "tag", &mut document, |mut row| {
        let mut tag = Item::new(Section::Tags, row.text("name"));
        tag.set("color", row.text("color").map(|color| color.to_lowercase()));
        tag
    })?;
    let channels = add_all(&database, "notification", &mut document, channels::channel)?;
    let surroundings = Surroundings::load(&database, &mut settings)?;

    let mut tagged = database.links("monitor_tag", "monitor_id")?;
    let mut alerted = database.links("monitor_notification", "monitor_id")?;
    let rows = database.rows("monitor")?;
    let family = Family::of(&rows);
    let (mut keys, mut sources) = (Names::new(), HashMap::new());
    // A group comes before its members, who need its key.
    for (id, row) in rows.into_iter().sorted_by_key(|(id, _)| family.ancestors(*id).count()) {
        let mut monitor = monitors::monitor(row, &surroundings);
        monitor.set("parent", family.ancestors(id).next().and_then(|parent| keys.get(&parent)));
        monitor.set("active", family.is_paused(id).then_some(false));
        monitor.set("tags", tags_of(tagged.remove(&id), &tags));
        monitor.set("notifications", named(alerted.remove(&id), "notification_id", &channels));
        let source = history::Source::of(id, &monitor);
        let key = document.add(monitor);
        sources.extend(source.map(|source| (key.clone(), source)));
        keys.insert(id, key);
    }

    let slugs = pages::add(&database, &keys, &mut document)?;
    let zone = settings.text("serverTimezone").unwrap_or("UTC".into());
    maintenance::add(&database, &keys, &slugs, &zone, &mut document)?;
    for (table, name) in [("user", "users"), ("api_key", "API keys")] {
        if database.has_rows(table)? {
            let reason = "Belfry has its own; make them in Settings";
            document.note(Fate::LeftOut, Section::Settings, name, reason);
        }
    }
    let incidents = pages::incidents(&database, &slugs, &mut document)?;
    let history = Some(History::new(database, sources));
    Ok(Import { incidents, history, ..Import::of(Tool::Kuma, document) })
}

fn settings(database: &Database) -> Result<Fields> {
    let setting =
        |(_, mut row): (u64, Fields)| Some((row.text("key")?, row.unpack("value").take("value")));
    Ok(Fields(database.rows("setting")?.into_iter().filter_map(setting).collect()))
}

fn add_all(
    database: &Database,
    table: &str,
    document: &mut Document,
    item: impl Fn(Fields) -> Item,
) -> Result<Names> {
    Ok(database.rows(table)?.into_iter().map(|(id, row)| (id, document.add(item(row)))).collect())
}

/// The names of the rows that these links lead to.
fn named<'a>(links: Option<Vec<Fields>>, column: &str, names: &'a Names) -> Vec<&'a String> {
    links
        .into_iter()
        .flatten()
        .filter_map(|mut it| names.get(&it.number(column)?))
        .unique()
        .collect()
}

/// Kuma lets a monitor have one tag several times. Here that tag has all the values.
fn tags_of(links: Option<Vec<Fields>>, tags: &Names) -> Vec<Value> {
    let link = |mut it: Fields| Some((tags.get(&it.number("tag_id")?)?, it.text("value")));
    let values = links.into_iter().flatten().filter_map(link).into_group_map();
    let tag = |(name, values): (_, Vec<Option<String>>)| {
        let value = Some(values.iter().flatten().unique().join(", ")).filter(|it| !it.is_empty());
        json!({ "name": name, "value": value })
    };
    values.into_iter().sorted().map(tag).collect()
}

/// Each monitor's group, and whether it is switched on.
struct Family(HashMap<u64, (Option<u64>, bool)>);

impl Family {
    const DEEPEST: usize = 100;

    fn of(rows: &[(u64, Fields)]) -> Self {
        let number = |row: &Fields, column| row.0.get(column).and_then(Value::as_u64);
        let member = |(id, row): &(u64, Fields)| {
            (*id, (number(row, "parent"), number(row, "active") != Some(0)))
        };
        Self(rows.iter().map(member).collect())
    }

    /// The nearest first.
    fn ancestors(&self, id: u64) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(id), |id| self.0.get(id)?.0).skip(1).take(Self::DEEPEST)
    }

    /// In Kuma, pausing a group pauses all that is in it.
    fn is_paused(&self, id: u64) -> bool {
        self.ancestors(id).chain([id]).any(|id| self.0.get(&id).is_some_and(|(_, active)| !active))
    }
}
