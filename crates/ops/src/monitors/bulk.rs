//! The same change to many monitors, in one transaction.

use belfry_checks::MonitorType;
use belfry_domain::id::{ChannelId, MonitorId};
use belfry_domain::monitor::{Rules, Status};
use belfry_domain::word::Word;
use belfry_domain::{Problems, location, word_enum};
use belfry_store::locations::Location;
use belfry_store::monitors::{ChannelLink, Filter, TagLink};
use belfry_store::{Db, Slice};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::linking::{ChannelChoice, TagChoice};
use super::{Definition, Saving, Stored};
use crate::{
    About, Command, Directory, Done, Error, Operation, Reference, Result, Writing, locations,
};

/// Change the timing, locations, channels or tags of many monitors at once. Give `ids` or `filter`; an empty
/// filter selects every monitor. Monitors that the change does not suit are skipped and listed.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BulkEdit {
    pub ids: Option<Vec<MonitorId>>,
    pub filter: Option<BulkFilter>,
    pub set: BulkChange,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BulkFilter {
    status: Option<Status>,
    #[serde(rename = "type")]
    monitor_type: Option<MonitorType>,
    tag: Option<String>,
    /// Part of the name, target or description.
    q: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BulkChange {
    interval_seconds: Option<u32>,
    retry_interval_seconds: Option<u32>,
    timeout_seconds: Option<u32>,
    retries: Option<u32>,
    locations: Option<LocationChange>,
    quorum: Option<u32>,
    channels: Option<ChannelChange>,
    tags: Option<TagChange>,
}

/// Applied in this order: replace, remove, add.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct ChannelChange {
    replace: Option<Vec<ChannelChoice>>,
    remove: Vec<ChannelChoice>,
    add: Vec<ChannelChoice>,
}

/// By name, and applied in this order: replace, remove, add.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct LocationChange {
    replace: Option<Vec<String>>,
    remove: Vec<String>,
    add: Vec<String>,
}

/// Applied in this order: clear, remove, add.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct TagChange {
    clear: bool,
    remove: Vec<TagChoice>,
    add: Vec<TagChoice>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct BulkResult {
    /// How many monitors really changed.
    pub updated: usize,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Skipped {
    pub id: MonitorId,
    pub reason: SkipReason,
}

word_enum! {
    pub enum SkipReason {
        TimingUnsupported = "timing_unsupported",
        TimeoutExceedsInterval = "timeout_exceeds_interval",
        EscalationNeedsDelay = "escalation_needs_delay",
        /// Its type runs no checks.
        LocationsUnsupported = "locations_unsupported",
        /// It would have no location, too many, or fewer than its quorum.
        WrongNumberOfLocations = "wrong_number_of_locations",
    }
}

impl Operation for BulkEdit {
    const ABOUT: About = About::editor("bulk_edit").post("/monitors/bulk").overwriting_tool();
    type Output = BulkResult;
}

impl Command for BulkEdit {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<BulkResult>> {
        let set = &self.set;
        if !set.has_timing() && !set.has_locations() && set.channels.is_none() && set.tags.is_none()
        {
            return Err(Error::invalid("set", "must name at least one thing to change"));
        }
        set.range_problems().under("set").into_result()?;
        if let Some(change) = &set.locations {
            change.check(&cx.tx.locations().await?)?;
        }
        let channels = Directory::of_channels(&mut cx.tx).await?;
        let channels = set.channels.as_ref().map(|it| it.resolve(&channels)).transpose()?;

        let (mut saving, mut skipped) = (Saving::default(), Vec::new());
        for ids in self.selection(&mut cx.tx).await?.chunks(Saving::BATCH) {
            let mut batch = Vec::new();
            for stored in Stored::load_all(&mut cx.tx, ids).await? {
                match set.applied_to(&stored, channels.as_ref()) {
                    Ok(wanted) => {
                        wanted.basics.too_many_links().under("set").into_result()?;
                        batch.push(("set".to_owned(), wanted, Some(stored)));
                    }
                    Err(reason) => skipped.push(Skipped { id: stored.monitor.id, reason }),
                }
            }
            saving.put(cx, batch).await?;
        }
        let saved = saving.finish(cx).await?;
        let updated = saved.iter().filter(|it| !it.changed.is_empty()).count();
        let fields = saved.iter().flat_map(|it| &it.changed).unique().join(", ");
        Ok(Done::new(
            BulkResult { updated, skipped },
            format!("changed {updated} monitors: {fields}"),
        ))
    }
}

impl BulkEdit {
    async fn selection(&self, db: &mut Db) -> Result<Vec<MonitorId>> {
        match (&self.ids, &self.filter) {
            (Some(ids), None) => {
                let existing = db.existing_monitors(ids).await?;
                match ids.iter().find(|id| !existing.contains(id)) {
                    Some(id) => Err(Error::invalid("ids", format!("there is no monitor {id}"))),
                    None => Ok(ids.iter().copied().unique().collect()),
                }
            }
            (None, Some(filter)) => {
                let filter = Filter {
                    status: filter.status,
                    monitor_type: filter.monitor_type.map(Word::as_str),
                    tag: filter.tag.as_deref(),
                    text: filter.q.as_deref(),
                };
                Ok(db.find_monitors(&filter, Slice::ALL).await?)
            }
            _ => Err(Error::invalid("ids", "give either ids or filter")),
        }
    }
}

impl BulkChange {
    fn has_timing(&self) -> bool {
        let Self { interval_seconds, retry_interval_seconds, timeout_seconds, retries, .. } = self;
        interval_seconds.or(*retry_interval_seconds).or(*timeout_seconds).or(*retries).is_some()
    }

    fn has_locations(&self) -> bool {
        self.locations.is_some() || self.quorum.is_some()
    }

    fn timed(&self, rules: Rules) -> Rules {
        Rules {
            interval_seconds: self.interval_seconds.unwrap_or(rules.interval_seconds),
            retry_interval_seconds: self.retry_interval_seconds.or(rules.retry_interval_seconds),
            timeout_seconds: self.timeout_seconds.or(rules.timeout_seconds),
            retries: self.retries.unwrap_or(rules.retries),
            ..rules
        }
    }

    /// What would be wrong whichever monitor it were applied to.
    fn range_problems(&self) -> Problems {
        self.timed(Rules { interval_seconds: 86_400, quorum: self.quorum, ..Rules::default() })
            .problems()
    }

    fn applied_to(
        &self,
        stored: &Stored,
        channels: Option<&Channels>,
    ) -> Result<Definition, SkipReason> {
        let mut wanted = stored.definition();
        if self.has_timing() && wanted.settings.monitor_type() == MonitorType::Group {
            return Err(SkipReason::TimingUnsupported);
        }
        wanted.rules = self.timed(wanted.rules);
        if wanted.rules.timeout() > wanted.rules.interval() {
            return Err(SkipReason::TimeoutExceedsInterval);
        }
        if self.has_locations() && !wanted.is_polled() {
            return Err(SkipReason::LocationsUnsupported);
        }
        if let Some(change) = &self.locations {
            wanted.basics.set_locations(change.applied_to(&stored.links.locations));
        }
        wanted.rules.quorum = self.quorum.or(wanted.rules.quorum);
        wanted.check_locations().map_err(|_| SkipReason::WrongNumberOfLocations)?;
        if let Some(channels) = channels {
            let links = channels.applied_to(&stored.links.notifications);
            if wanted.rules.escalation_minutes == 0 && links.iter().any(|link| link.escalation) {
                return Err(SkipReason::EscalationNeedsDelay);
            }
            let choice = |ChannelLink { channel_id, escalation }| ChannelChoice::ById {
                channel_id,
                escalation,
            };
            wanted.basics.notifications = Some(links.into_iter().map(choice).collect());
        }
        wanted.basics.tags = self.tags.as_ref().map(|tags| tags.applied_to(&stored.links.tags));
        Ok(wanted)
    }
}

/// A [`ChannelChange`] with its channels found.
struct Channels {
    replace: Option<Vec<ChannelLink>>,
    remove: Vec<ChannelLink>,
    add: Vec<ChannelLink>,
}

impl ChannelChange {
    fn resolve(&self, among: &Directory<ChannelId>) -> Result<Channels, Problems> {
        let find = |choices: &[ChannelChoice]| -> Result<Vec<_>, Problems> {
            choices.iter().map(|choice| choice.find("set.channels", among)).collect()
        };
        let replace = self.replace.as_deref().map(find).transpose()?;
        Ok(Channels { replace, remove: find(&self.remove)?, add: find(&self.add)? })
    }
}

impl Channels {
    fn applied_to(&self, links: &[ChannelLink]) -> Vec<ChannelLink> {
        let is_kept =
            |link: &&ChannelLink| self.remove.iter().all(|it| it.channel_id != link.channel_id);
        let kept = self.replace.as_deref().unwrap_or(links).iter().filter(is_kept);
        kept.chain(&self.add).copied().collect()
    }
}

impl LocationChange {
    fn check(&self, among: &[Location]) -> Result<(), Problems> {
        let mut names = self.replace.iter().flatten().chain(&self.remove).chain(&self.add);
        names.try_for_each(|name| locations::find("set.locations", name, among).map(drop))
    }

    fn applied_to<'a>(&'a self, names: &'a [String]) -> impl Iterator<Item = &'a String> {
        let is_kept = |name: &&String| {
            self.remove.iter().all(|it| location::name(it) != location::name(name))
        };
        self.replace.as_deref().unwrap_or(names).iter().filter(is_kept).chain(&self.add)
    }
}

impl TagChange {
    fn applied_to(&self, links: &[TagLink]) -> Vec<TagChoice> {
        let is_removed = |link: &TagLink| {
            self.remove.iter().any(|choice| match choice.parts().0 {
                Reference::Id(id) => id == link.id.0,
                Reference::Name(name) => name.trim().to_lowercase() == link.name.to_lowercase(),
            })
        };
        let kept = links.iter().filter(|link| !self.clear && !is_removed(link));
        let kept = kept.map(|link| TagChoice::ById { id: link.id.0, value: link.value.clone() });
        kept.chain(self.add.iter().cloned()).collect()
    }
}
