//! Tying saved monitors to their groups, dependencies, locations, tags and channels.

use std::collections::{HashMap, HashSet};

use belfry_checks::MonitorType;
use belfry_domain::Problems;
use belfry_domain::id::{ChannelId, MonitorId};
use belfry_domain::word::Word;
use belfry_store::locations::Location;
use belfry_store::monitors::{ChannelLink, Label, Links, TagLink};
use belfry_store::tags::Tag;
use belfry_store::{Db, Slice};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::save::Saved;
use super::{Definition, Stored};
use crate::reference::labels_for;
use crate::tags::CreateTag;
use crate::{Command, Directory, Error, Reference, Result, Writing, locations};

pub(super) const FIELDS: [&str; 5] =
    ["parent_id", "depends_on", "locations", "tags", "notifications"];

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "must be a tag's name or id, or an object with `name` and `value`")]
#[schemars(inline)]
pub enum TagChoice {
    Plain(Reference),
    ById { id: i64, value: Option<String> },
    ByName { name: String, value: Option<String> },
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "must be a channel's name or id, or an object with `channel` and `escalation`"
)]
#[schemars(inline)]
pub enum ChannelChoice {
    Plain(Reference),
    Detailed {
        channel: Reference,
        /// Alert it only after the monitor has been down for its `escalation_minutes`.
        #[serde(default)]
        escalation: bool,
    },
    ById {
        channel_id: ChannelId,
        #[serde(default)]
        escalation: bool,
    },
}

impl TagChoice {
    pub(super) fn parts(&self) -> (Reference, Option<String>) {
        match self.clone() {
            Self::Plain(tag) => (tag, None),
            Self::ById { id, value } => (Reference::Id(id), value),
            Self::ByName { name, value } => (Reference::Name(name), value),
        }
    }
}

impl ChannelChoice {
    pub(super) fn find(
        &self,
        field: &str,
        among: &Directory<ChannelId>,
    ) -> Result<ChannelLink, Problems> {
        let (channel, escalation) = match self {
            Self::Plain(channel) => (channel, false),
            Self::Detailed { channel, escalation } => (channel, *escalation),
            Self::ById { channel_id, escalation } => (&Reference::Id(channel_id.0), *escalation),
        };
        Ok(ChannelLink { channel_id: among.find(field, channel)?, escalation })
    }
}

/// The links wanted for one monitor, and those that it has.
pub(super) struct Wish {
    pub saved: Saved,
    path: String,
    parent: Option<Reference>,
    depends_on: Vec<Reference>,
    locations: Vec<String>,
    tags: Option<Vec<TagChoice>>,
    channels: Option<Vec<ChannelChoice>>,
    escalates: bool,
    stops_being_a_group: bool,
    old_parent: Option<MonitorId>,
    old: Links,
}

impl Wish {
    pub fn new(
        path: String,
        wanted: Definition,
        stored: Option<Stored>,
        changed: Vec<String>,
    ) -> Self {
        let id = stored.as_ref().map_or(MonitorId(0), |it| it.monitor.id);
        let was_group = stored.as_ref().is_some_and(|it| is_group(&it.monitor.monitor_type));
        Self {
            saved: Saved { id, is_new: stored.is_none(), changed },
            path,
            parent: wanted.basics.parent_id,
            depends_on: wanted.basics.depends_on,
            locations: wanted.basics.locations,
            tags: wanted.basics.tags,
            channels: wanted.basics.notifications,
            escalates: wanted.rules.escalation_minutes > 0,
            stops_being_a_group: was_group && wanted.settings.monitor_type() != MonitorType::Group,
            old_parent: stored.as_ref().and_then(|it| it.monitor.parent_id),
            old: stored.map(|it| it.links).unwrap_or_default(),
        }
    }
}

pub(super) async fn link(cx: &mut Writing<'_>, wishes: &mut [Wish]) -> Result<()> {
    let others = wishes.iter().flat_map(|wish| wish.parent.iter().chain(&wish.depends_on));
    let labels = labels_for(&mut cx.tx, others.collect()).await?;
    let mut known = Known::load(cx, &labels).await?;

    let mut problems = Problems::default();
    let (mut moves, mut relinked, mut touched) = (Vec::new(), Vec::new(), Vec::new());
    let mut is_reshaped = false;
    for wish in wishes.iter_mut() {
        let (parent, links) = match known.resolve(cx, wish).await {
            Err(Error::Invalid(found)) => {
                problems.extend(found.under(&wish.path));
                continue;
            }
            resolved => resolved?,
        };
        let Saved { id, is_new, changed } = &mut wish.saved;
        let differs = [
            parent != wish.old_parent,
            links.depends_on != wish.old.depends_on,
            links.locations != wish.old.locations,
            links.tags != wish.old.tags,
            links.notifications != wish.old.notifications,
        ];
        if !*is_new && differs.contains(&true) {
            changed.extend(FIELDS.iter().zip(differs).filter(|it| it.1).map(|it| it.0.to_string()));
            touched.push(*id);
        }
        is_reshaped |= wish.stops_being_a_group
            || parent != wish.old_parent
            || links.depends_on != wish.old.depends_on;
        moves.extend((parent != wish.old_parent).then_some((parent, *id)));
        relinked.extend((links != wish.old).then_some((*id, links)));
    }
    problems.into_result()?;

    cx.tx.set_parents(&moves).await?;
    cx.tx.set_links(&relinked).await?;
    cx.tx.touch_monitors(&touched, cx.now).await?;
    if is_reshaped {
        check_shape(&mut cx.tx, wishes).await?;
    }
    Ok(())
}

struct Known {
    monitors: Directory<MonitorId>,
    groups: HashSet<MonitorId>,
    locations: Vec<Location>,
    channels: Directory<ChannelId>,
    default_channels: Vec<ChannelLink>,
    /// By name in lower case.
    tags: HashMap<String, Tag>,
}

impl Known {
    async fn load(cx: &mut Writing<'_>, labels: &[Label]) -> Result<Self> {
        let (monitors, db) = (Directory::in_use(labels, cx), &mut cx.tx);
        let defaults = db.channel_labels().await?.into_iter().filter(|(.., default)| *default);
        let tags = db.tags(Slice::ALL).await?;
        Ok(Self {
            monitors,
            groups: labels.iter().filter(|it| is_group(&it.monitor_type)).map(|it| it.id).collect(),
            locations: db.locations().await?,
            channels: Directory::of_channels(db).await?,
            default_channels: defaults
                .map(|(channel_id, ..)| ChannelLink { channel_id, escalation: false })
                .collect(),
            tags: tags.into_iter().map(|tag| (tag.name.to_lowercase(), tag)).collect(),
        })
    }

    async fn resolve(
        &mut self,
        cx: &mut Writing<'_>,
        wish: &Wish,
    ) -> Result<(Option<MonitorId>, Links)> {
        let parent =
            wish.parent.as_ref().map(|it| self.monitors.find("parent_id", it)).transpose()?;
        if parent.is_some_and(|parent| !self.groups.contains(&parent)) {
            return Err(Error::invalid("parent_id", "must be a monitor of type group"));
        }

        let mut links = wish.old.clone();
        links.depends_on = self.monitors.find_all("depends_on", &wish.depends_on)?;
        links.depends_on.sort();
        for name in &wish.locations {
            locations::find("locations", name, &self.locations)?;
        }
        links.locations.clone_from(&wish.locations);
        if let Some(choices) = &wish.tags {
            links.tags.clear();
            for (index, choice) in choices.iter().enumerate() {
                let tag = self.tag(cx, choice).await;
                links.tags.push(tag.map_err(|error| error.under(&format!("tags[{index}]")))?);
            }
            links.tags = last_of_each(links.tags, |tag| tag.id);
        }
        if let Some(choices) = &wish.channels {
            let find = |(index, it): (usize, &ChannelChoice)| {
                it.find(&format!("notifications[{index}]"), &self.channels)
            };
            let channels = choices.iter().enumerate().map(find).try_collect()?;
            links.notifications = last_of_each(channels, |link| link.channel_id);
        } else if wish.saved.is_new {
            links.notifications.clone_from(&self.default_channels);
        }
        if !wish.escalates && links.notifications.iter().any(|link| link.escalation) {
            let reason = "must be above 0, or the escalation channels would never be alerted";
            return Err(Error::invalid("escalation_minutes", reason));
        }
        Ok((parent, links))
    }

    async fn tag(&mut self, cx: &mut Writing<'_>, choice: &TagChoice) -> Result<TagLink> {
        let (reference, value) = choice.parts();
        Problems::of_text("value", value.as_deref().unwrap_or_default(), 0..=200)?;
        let Tag { id, name, color } = match reference {
            Reference::Id(id) => {
                let tag = self.tags.values().find(|tag| tag.id.0 == id).cloned();
                tag.ok_or_else(|| Error::invalid("", format!("there is no tag {id}")))?
            }
            Reference::Name(name) => {
                let key = name.trim().to_lowercase();
                if !self.tags.contains_key(&key) {
                    let tag = CreateTag { name, color: None }.run(cx).await?.output;
                    self.tags.insert(key.clone(), tag);
                }
                self.tags[&key].clone()
            }
        };
        Ok(TagLink { id, name, color, value })
    }
}

fn is_group(monitor_type: &str) -> bool {
    monitor_type == MonitorType::Group.as_str()
}

fn last_of_each<T, Id: Ord>(items: Vec<T>, id: impl Fn(&T) -> Id) -> Vec<T> {
    items.into_iter().rev().sorted_by_key(&id).dedup_by(|a, b| id(a) == id(b)).collect()
}

/// Refuses circles, and members left in something that is not a group.
async fn check_shape(db: &mut Db, wishes: &[Wish]) -> Result<()> {
    let parents = db.parents().await?;
    let has_members: HashSet<_> = parents.iter().map(|(_, parent)| *parent).collect();
    let (inside_itself, needs_itself) = (circular(&parents), circular(&db.dependencies().await?));
    for Wish { saved, path, stops_being_a_group, .. } in wishes {
        let (field, reason) = if *stops_being_a_group && has_members.contains(&saved.id) {
            ("monitor_type", "must stay group while the group has members")
        } else if inside_itself.contains(&saved.id) {
            ("parent_id", "leads to a group that is inside itself")
        } else if needs_itself.contains(&saved.id) {
            ("depends_on", "leads to monitors that depend on each other in a circle")
        } else {
            continue;
        };
        return Err(Error::invalid(field, reason).under(path));
    }
    Ok(())
}

/// The monitors from which these edges can be followed for ever.
fn circular(edges: &[(MonitorId, MonitorId)]) -> HashSet<MonitorId> {
    let mut unsettled = edges.iter().counts_by(|(from, _)| *from);
    let sources = edges.iter().map(|(from, to)| (*to, *from)).into_group_map();
    let mut ends = sources.keys().filter(|it| !unsettled.contains_key(it)).copied().collect_vec();
    while let Some(end) = ends.pop() {
        for source in sources.get(&end).into_iter().flatten() {
            let left = unsettled.entry(*source).or_default();
            *left -= 1;
            ends.extend((*left == 0).then_some(*source));
        }
    }
    unsettled.into_iter().filter(|(_, left)| *left > 0).map(|(id, _)| id).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_monitor_is_circular_exactly_when_a_walk_from_it_never_ends(
            edges in prop::collection::vec((0..6i64, 0..6i64), 0..9),
        ) {
            let edges = edges.iter().map(|(a, b)| (MonitorId(*a), MonitorId(*b))).collect_vec();
            for start in (0..6).map(MonitorId) {
                let after_six_steps = (0..6).fold(HashSet::from([start]), |at, _| {
                    edges.iter().filter(|(from, _)| at.contains(from)).map(|(_, to)| *to).collect()
                });
                prop_assert_eq!(circular(&edges).contains(&start), !after_six_steps.is_empty());
            }
        }
    }
}
