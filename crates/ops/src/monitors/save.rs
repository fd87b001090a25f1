//! Saving any number of monitors in one transaction.
//!
//! Rows go first, a batch at a time so that memory stays small. Links go last, so that a monitor
//! may refer to one that comes after it. A monitor that would not change is not written.

use belfry_checks::MonitorType;
use belfry_domain::id::MonitorId;
use belfry_domain::word::Word;
use belfry_domain::{Secret, secret};
use belfry_net::random;
use belfry_store::monitors::Entry;
use belfry_store::{Db, Store};

use super::definition::fields_of;
use super::linking::{self, Wish};
use super::{Definition, Private, Stored, without_defaults};
use crate::alerts::inbound;
use crate::public_text::private_words;
use crate::{Result, Writing, patch};

#[derive(Default)]
pub(crate) struct Saving {
    wishes: Vec<Wish>,
}

#[derive(Debug)]
pub(crate) struct Saved {
    pub id: MonitorId,
    pub is_new: bool,
    /// The fields that changed, unless it is new.
    pub changed: Vec<String>,
}

/// Where in the input it stands, what is wanted, and what was there.
pub(crate) type Item = (String, Definition, Option<Stored>);

impl Saving {
    /// How many monitors to load and put at a time.
    pub const BATCH: usize = 256;

    pub async fn one(
        cx: &mut Writing<'_>,
        definition: Definition,
        stored: Option<Stored>,
    ) -> Result<Saved> {
        let mut saving = Self::default();
        saving.put(cx, vec![(String::new(), definition, stored)]).await?;
        Ok(saving.finish(cx).await?.remove(0))
    }

    pub async fn put(&mut self, cx: &mut Writing<'_>, batch: Vec<Item>) -> Result<()> {
        let (mut new, mut places) = (Vec::new(), Vec::new());
        for (path, mut definition, stored) in batch {
            let is_push = definition.settings.monitor_type() == MonitorType::Push;
            let token = definition.push_token.take();
            definition.push_token = is_push.then(|| token.unwrap_or_else(new_push_token));
            let key = match definition.key.clone() {
                Some(key) => key,
                None => free_key(&mut cx.tx, &definition.basics.name).await?,
            };

            let changed =
                stored.as_ref().map(|stored| differences(&stored.definition(), &definition));
            match &stored {
                None => {
                    new.push(entry(&cx.ops.store, key, &definition));
                    places.push(self.wishes.len());
                }
                Some(_) if changed.as_ref().is_some_and(Vec::is_empty) => {}
                Some(Stored { monitor, .. }) => {
                    let entry = entry(&cx.ops.store, key, &definition);
                    cx.tx.replace_monitor(monitor.id, &entry, cx.now).await?;
                    inbound::follow_edit(&mut cx.tx, monitor, &entry, cx.now).await?;
                }
            }
            self.wishes.push(Wish::new(path, definition, stored, changed.unwrap_or_default()));
        }
        for (index, id) in places.into_iter().zip(cx.tx.add_monitors(&new, cx.now).await?) {
            self.wishes[index].saved.id = id;
        }
        Ok(())
    }

    /// In the order in which they were put.
    pub async fn finish(mut self, cx: &mut Writing<'_>) -> Result<Vec<Saved>> {
        linking::link(cx, &mut self.wishes).await?;
        Ok(self.wishes.into_iter().map(|wish| wish.saved).collect())
    }
}

fn new_push_token() -> Secret {
    Secret::new(random::token(32))
}

/// The name itself, unless another monitor is known by it.
async fn free_key(db: &mut Db, name: &str) -> Result<String> {
    Ok(match db.monitor_by_key(name).await? {
        None => name.to_owned(),
        Some(_) => format!("{name} ({})", random::token(6).to_lowercase()),
    })
}

/// The fields that differ, links aside.
fn differences(old: &Definition, new: &Definition) -> Vec<String> {
    let [old, new] = [old, new].map(|it| {
        let mut fields = it.fields(true);
        fields.retain(|name, _| !linking::FIELDS.contains(&name.as_str()));
        fields.insert("key".into(), it.key.clone().into());
        fields.insert("push_token".into(), secret::reveal(&it.push_token));
        fields.into()
    });
    patch::differences(&old, &new)
}

fn entry(store: &Store, key: String, definition: &Definition) -> Entry {
    let Definition { basics, settings, push_token, .. } = definition;
    Entry {
        key,
        name: basics.name.clone(),
        description: basics.description.clone(),
        monitor_type: settings.monitor_type().as_str(),
        target: settings.target().to_string(),
        active: basics.active,
        paused_by_document: definition.paused_by_document,
        sort_order: basics.sort_order.into(),
        source: definition.source,
        rules: definition.rules,
        shown: without_defaults(fields_of(secret::masked(settings))),
        sealed: store.seal(&Private { settings: settings.clone(), push_token: push_token.clone() }),
        push_digest: push_token.as_ref().map(|token| random::digest(token.expose())),
        private_words: private_words(settings, push_token.as_ref()),
    }
}
