//! A component's public state and history. Its state follows its monitor, unless a person's open
//! incident says that things are worse.

use std::collections::HashMap;

use belfry_domain::Time;
use belfry_domain::id::{ComponentId, MonitorId};
use belfry_domain::monitor::Status;
use belfry_domain::page::PageSettings;
use belfry_domain::{status, uptime};
use belfry_pages::snapshot::{Component, DAYS_SHOWN, Day, Section, State, Uptime};
use belfry_store::{Db, history, pages};
use itertools::Itertools;

use crate::Result;

pub struct View<'a> {
    pub settings: &'a PageSettings,
    /// The worst that people's open incidents say of each component.
    pub claims: HashMap<ComponentId, Claim>,
    /// No node is running checks, so stored statuses say nothing of the present.
    pub is_unwatched: bool,
    pub now: Time,
}

#[derive(Debug, Clone, Copy)]
pub struct Claim {
    /// By the impacts that were stated.
    pub stated: State,
    /// The same, with an incident's severity standing in where it states no impact.
    pub implied: State,
}

impl View<'_> {
    pub async fn sections(
        &self,
        db: &mut Db,
        sections: Vec<pages::Section>,
    ) -> Result<Vec<Section>> {
        let components = sections.iter().flat_map(|section| &section.components);
        let monitors = components.filter_map(|component| component.monitor_id).collect_vec();
        let states = if self.is_unwatched { HashMap::new() } else { states(db, &monitors).await? };
        let days = match (self.settings.show_response, self.settings.show_uptime) {
            (true, _) => db.days(&monitors, DAYS_SHOWN, self.now).await?,
            (false, true) => db.days_without_means(&monitors, DAYS_SHOWN, self.now).await?,
            (false, false) => HashMap::new(),
        };

        let component = |it: pages::Component| {
            let claim = self.claims.get(&it.id);
            let state = match it.monitor_id {
                None => claim.map_or(State::Operational, |claim| claim.implied),
                Some(id) => {
                    let seen = states.get(&id).copied().unwrap_or(State::Unknown);
                    claim.map_or(seen, |claim| claim.stated.max(seen))
                }
            };
            let days = it.monitor_id.and_then(|id| days.get(&id));
            let timed = days.filter(|_| self.settings.show_response).into_iter().flatten();
            Component {
                id: it.id,
                name: it.name,
                description: it.description,
                state,
                uptime: days.filter(|_| self.settings.show_uptime).map(|days| uptime_of(days)),
                response_ms: timed.map(|day| day.mean_ms).collect(),
                created_at: it.created_at,
            }
        };
        let section = |pages::Section { id, name, components }| Section {
            id,
            name,
            components: components.into_iter().map(component).collect(),
        };
        Ok(sections.into_iter().map(section).collect())
    }
}

async fn states(db: &mut Db, monitors: &[MonitorId]) -> Result<HashMap<MonitorId, State>> {
    let statuses = db.statuses(monitors).await?;
    let failing = statuses.iter().filter(|(_, it)| matches!(it, Status::Pending | Status::Down));
    let details = db.kept(&failing.map(|(id, _)| *id).collect_vec()).await?;
    let state = |(id, status)| (id, state_of(status, details.get(&id).map(|kept| &kept.state)));
    Ok(statuses.into_iter().map(state).collect())
}

fn state_of(status: Status, details: Option<&status::State>) -> State {
    let was_seen_before =
        |it: &status::State| it.watched_since.is_some_and(|since| since < it.raw_status_since);
    match status {
        Status::Up => State::Operational,
        Status::Degraded => State::Degraded,
        Status::Maintenance => State::Maintenance,
        Status::Unknown | Status::Paused => State::Unknown,
        // The fault may lie in Belfry's own link.
        Status::Down if details.is_some_and(status::State::is_doubted) => State::Unknown,
        Status::Down => State::MajorOutage,
        // A failure that retries have yet to confirm changes nothing in public.
        Status::Pending => match details {
            Some(it) if it.outage.is_some() => State::Degraded,
            Some(it) if was_seen_before(it) => State::Operational,
            _ => State::Unknown,
        },
    }
}

fn uptime_of(days: &[history::Day]) -> Uptime {
    let day = |&history::Day { uptime, .. }| Day {
        was_watched: uptime.percent().is_some(),
        down: uptime.down,
        degraded: uptime.degraded,
        maintenance: uptime.maintenance,
    };
    Uptime {
        percent: days.iter().map(|day| day.uptime).sum::<uptime::Uptime>().percent(),
        days: days.iter().map(day).collect(),
    }
}
