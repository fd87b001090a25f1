//! Everything outside a batch of watches that bears on their alerts, read in a few statements.

use std::collections::{BTreeMap, HashMap};

use belfry_domain::Time;
use belfry_domain::alert::{
    Audience, Dependency, Dependents, Link, Review, Setting, Subject, Watch,
};
use belfry_domain::id::{ChannelId, MonitorId};
use belfry_store::alerts::WatchedMonitor;
use belfry_store::{Db, Result};
use itertools::Itertools;

pub(super) struct Surroundings {
    monitors: HashMap<MonitorId, WatchedMonitor>,
    links: HashMap<MonitorId, Vec<Link>>,
    channels: HashMap<ChannelId, Audience>,
    mutes: HashMap<Option<MonitorId>, Time>,
    dependents: HashMap<MonitorId, Dependents>,
    depends_on: HashMap<MonitorId, Vec<MonitorId>>,
    dependencies: HashMap<MonitorId, Dependency>,
}

impl Surroundings {
    /// `watches` may be newer than what is stored of them.
    pub async fn load(
        db: &mut Db,
        watches: &BTreeMap<MonitorId, Watch>,
        now: Time,
    ) -> Result<Self> {
        let ids = watches.keys().copied().collect_vec();
        let depends_on = db.all_dependencies_of(&ids).await?.into_iter().into_group_map();
        let above = depends_on.values().flatten().copied().unique().collect_vec();
        let everyone = [&ids[..], &above].concat();
        let mut this = Self {
            monitors: db
                .watched_monitors(&everyone)
                .await?
                .into_iter()
                .map(|it| (it.id, it))
                .collect(),
            links: db.alert_links(&everyone).await?,
            channels: db.audiences().await?,
            mutes: db.mutes(now).await?.iter().map(|it| (it.monitor_id, it.ends_at)).collect(),
            dependents: HashMap::new(),
            depends_on,
            dependencies: HashMap::new(),
        };
        for (id, _, name) in db.all_dependents_of(&ids).await? {
            this.dependents.entry(id).or_default().add(name);
        }
        let stored = db.watches(&above).await?.into_iter().map(|it| (it.monitor_id, it.watch.0));
        let stored: HashMap<_, _> = stored.collect();
        for id in above {
            let Some(monitor) = this.monitors.get(&id) else { continue };
            let dependency = Dependency {
                watch: watches.get(&id).or(stored.get(&id)).cloned().unwrap_or_default(),
                rules: monitor.rules.0,
                links: this.links_of(id).to_vec(),
                is_muted: this.muted_until(id).is_some(),
            };
            this.dependencies.insert(id, dependency);
        }
        Ok(this)
    }

    pub fn review(&self, id: MonitorId, watch: &mut Watch, now: Time) -> Review {
        let monitor = self.monitors.get(&id);
        match monitor.cloned() {
            Some(WatchedMonitor { id, name, monitor_type, target, .. }) => {
                watch.subject = Some(Subject { id, name, monitor_type, target });
            }
            None => watch.stop(),
        }
        let depends_on = self.depends_on.get(&id).into_iter().flatten();
        let setting = Setting {
            rules: &monitor.map(|monitor| monitor.rules.0).unwrap_or_default(),
            links: self.links_of(id),
            channels: &self.channels,
            dependencies: &depends_on.filter_map(|id| self.dependencies.get(id)).collect_vec(),
            dependents: &self.dependents.get(&id).cloned().unwrap_or_default(),
            muted_until: self.muted_until(id),
        };
        watch.review(setting, now)
    }

    fn links_of(&self, id: MonitorId) -> &[Link] {
        self.links.get(&id).map_or(&[], Vec::as_slice)
    }

    fn muted_until(&self, id: MonitorId) -> Option<Time> {
        self.mutes.get(&Some(id)).max(self.mutes.get(&None)).copied()
    }
}
