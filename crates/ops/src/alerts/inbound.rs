//! Taking a source's alerts. They and the reports that they cause are on disk before the source is
//! answered, and taking the same ones again changes no status.

use std::collections::BTreeSet;

use belfry_checks::MonitorType;
use belfry_domain::alert::inbound::{Incoming, Selectors, verdict, wanted_labels};
use belfry_domain::check::{Blindness, Outcome};
use belfry_domain::id::MonitorId;
use belfry_domain::status::Report;
use belfry_domain::word::Word;
use belfry_domain::{Check, Time};
use belfry_net::random;
use belfry_store::Tx;
pub use belfry_store::alerts::Source;
use belfry_store::monitors::{Entry, Monitor};
use itertools::Itertools;
use serde::Serialize;

use crate::{Error, Ops, Result};

pub const PATH: &str = "/api/inbound";
/// The label that holds the source's own name, for telling two sources' alerts apart.
const SOURCE_LABEL: &str = "belfry_source";

#[derive(Debug, Serialize)]
pub struct Receipt {
    /// The monitors that were told something.
    pub monitors: Vec<MonitorId>,
    /// How many alerts were about no monitor.
    pub unmatched: usize,
}

impl Ops {
    pub async fn source_of(&self, token: &str) -> Result<Source> {
        let mut db = self.store.read().await?;
        db.source_by_digest(random::digest(token)).await?.ok_or(Error::Unauthorized)
    }

    pub async fn receive(&self, source: &Source, mut alerts: Vec<Incoming>) -> Result<Receipt> {
        let mut tx = self.store.event().await?;
        let now = self.clock.now();
        for alert in &mut alerts {
            alert.labels.insert(SOURCE_LABEL.into(), source.name.clone());
            // One message from a clock that runs ahead must not outrank all that follow it.
            alert.at = alert.at.map(|at| at.min(now));
        }
        let external = tx.external_monitors().await?;
        let mut selectors = Selectors::default();
        external.iter().for_each(|(id, name, target)| selectors.add(*id, name, target));
        let matched =
            alerts.iter().map(|it| (it, selectors.matching(it).collect_vec())).collect_vec();

        let unmatched = matched.iter().filter(|(_, monitors)| monitors.is_empty()).collect_vec();
        if !tx.note_heard(source.id, unmatched.last().map(|(it, _)| &it.labels), now).await? {
            return Err(Error::Unauthorized);
        }
        let mut told = BTreeSet::new();
        for (alert, monitors) in &matched {
            if let Some(before) = tx.replace_source_alert(source.id, alert, monitors).await? {
                told.extend(before.iter().chain(monitors));
            }
        }
        let monitors = Vec::from_iter(told);
        report(&mut tx, &monitors, Quiet::IsUp, now).await?;
        tx.commit().await?;
        Ok(Receipt { monitors, unmatched: unmatched.len() })
    }
}

/// What it means that no alert is firing for a monitor.
#[derive(Clone, Copy)]
pub(super) enum Quiet {
    IsUp,
    /// For this reason.
    IsUnknown(&'static str),
}

/// A monitor that now listens for other alerts forgets those that it had. And since a paused one
/// hears nothing, one that resumes is told of those that still fire.
pub(crate) async fn follow_edit(tx: &mut Tx, old: &Monitor, new: &Entry, now: Time) -> Result<()> {
    if old.monitor_type != MonitorType::External.as_str() {
        return Ok(());
    }
    let is_external = new.monitor_type == old.monitor_type;
    let before = wanted_labels(&old.name, &old.target);
    let still_match =
        is_external && wanted_labels(&new.name, &new.target).iter().all(|it| before.contains(it));
    let was_firing = !tx.firing_for(&[old.id]).await?.is_empty();
    if !still_match {
        tx.forget_monitors_alerts(old.id).await?;
    }
    if was_firing && is_external && new.active && !(still_match && old.active) {
        report(tx, &[old.id], Quiet::IsUnknown("It now listens for other alerts"), now).await?;
    }
    Ok(())
}

/// Tells the engine what each of these monitors' alerts now add up to.
pub(super) async fn report(
    tx: &mut Tx,
    monitors: &[MonitorId],
    quiet: Quiet,
    now: Time,
) -> Result<()> {
    let firing = tx.firing_for(monitors).await?;
    let check = |monitor| match (firing.get(monitor), quiet) {
        (Some(alerts), _) => verdict(alerts, now),
        (None, Quiet::IsUp) => verdict(&[], now),
        (None, Quiet::IsUnknown(reason)) => {
            Check::new(now, Outcome::Blind(Blindness::NotPermitted), reason)
        }
    };
    let reports = monitors.iter().map(|monitor| (*monitor, Report::Told(check(monitor))));
    Ok(tx.report(&reports.collect_vec()).await?)
}
