//! What is broken, with the monitors that fail for one reason told as one problem.

use std::collections::HashMap;

use belfry_checks::MonitorType;
use belfry_domain::diagnosis::Neighbours;
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;
use belfry_domain::word::Word;
use belfry_domain::{Cause, Time};
use belfry_store::Db;
use belfry_store::dashboard::{Line, Troubled};
use belfry_store::monitors::{Monitor, Standing};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::overview::rank;
use crate::Result;

const MOST_PROBLEMS: usize = 10;
const MOST_NAMED: usize = 5;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Problem {
    /// The host on which they all fail in the same way. When null, the rest depend on the first.
    pub host: Option<String>,
    /// Up to five.
    pub monitors: Vec<Sufferer>,
    pub monitor_count: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "FailingMonitor")]
pub struct Sufferer {
    pub id: MonitorId,
    pub name: String,
    pub status: Status,
    pub since: Option<Time>,
    /// Its diagnosis, without who else fails.
    pub summary: String,
    /// Who has acknowledged its outage.
    pub acknowledged_by: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Root<'a> {
    Monitor(MonitorId),
    Host(&'a str, Cause),
}

/// The worst problems, and how many there are. A group only repeats its members, and is left out.
pub(super) async fn worst(db: &mut Db, lines: &[Line]) -> Result<(Vec<Problem>, usize)> {
    let is_unwell = |line: &&Line| {
        matches!(line.status, Status::Down | Status::Pending | Status::Degraded)
            && line.monitor_type != MonitorType::Group.as_str()
    };
    let unwell: HashMap<_, _> =
        lines.iter().filter(is_unwell).map(|line| (line.id, line)).collect();
    let troubled = db.troubled(&unwell.keys().copied().collect_vec()).await?;

    let mut groups = group(&troubled);
    let order = |it: &Troubled| (rank(unwell[&it.id].status), it.started_at, it.id);
    for (root, members) in &mut groups {
        members.sort_by_key(|it| (*root != Root::Monitor(it.id), order(it)));
    }
    groups.sort_by_cached_key(|(_, members)| members.iter().map(|it| order(it)).min());

    let named = groups.iter().take(MOST_PROBLEMS).flat_map(|(_, it)| it.iter().take(MOST_NAMED));
    let mut sufferers = sufferers(db, named.copied().collect()).await?;
    let mut problems = Vec::new();
    for (root, members) in groups.iter().take(MOST_PROBLEMS) {
        let monitors = members.iter().filter_map(|it| sufferers.remove(&it.id)).collect();
        let host = match root {
            Root::Host(host, _) if members.len() > 1 => Some((*host).to_owned()),
            _ => None,
        };
        problems.push(Problem { host, monitors, monitor_count: members.len() });
    }
    Ok((problems, groups.len()))
}

/// A monitor goes with the failing dependency at the end of its chain, or else with those that
/// have its cause on its host.
fn group(troubled: &[Troubled]) -> Vec<(Root<'_>, Vec<&Troubled>)> {
    let places = troubled.iter().filter_map(|it| Some((it.id, &it.place.as_ref()?.0)));
    let places: HashMap<_, _> = places.collect();
    let failing_dependency =
        |id| places.get(&id)?.depends_on.iter().copied().find(|it| places.contains_key(it));

    let mut roots = HashMap::new();
    for monitor in troubled {
        let mut path = Vec::new();
        let mut id = monitor.id;
        // Marking the way also ends a cycle, which places from before and after an edit can form.
        while !roots.contains_key(&id)
            && let Some(dependency) = failing_dependency(id)
        {
            roots.insert(id, id);
            path.push(std::mem::replace(&mut id, dependency));
        }
        let root = roots.get(&id).copied().unwrap_or(id);
        roots.extend(
            path.into_iter().chain([id]).filter(|_| root != monitor.id).map(|it| (it, root)),
        );
    }

    let root = |it: &&Troubled| {
        let host = places.get(&it.id).and_then(|place| place.host.as_deref());
        match (roots.get(&it.id), host.zip(it.cause)) {
            (None, Some((host, cause))) => Root::Host(host, cause),
            (root, _) => Root::Monitor(root.copied().unwrap_or(it.id)),
        }
    };
    troubled.iter().into_group_map_by(root).into_iter().collect()
}

async fn sufferers(db: &mut Db, named: Vec<&Troubled>) -> Result<HashMap<MonitorId, Sufferer>> {
    if named.is_empty() {
        return Ok(HashMap::new());
    }
    let ids = named.iter().map(|it| it.id).collect_vec();
    let mut diagnoses =
        db.diagnoses(&named.iter().filter_map(|it| it.outage_id).collect_vec()).await?;
    let watches = db.watches(&ids).await?.into_iter();
    let mut acknowledged: HashMap<_, _> =
        watches.filter_map(|it| Some((it.monitor_id, it.watch.0.acknowledged?.by))).collect();
    let named: HashMap<_, _> = named.into_iter().map(|it| (it.id, it)).collect();
    let sufferer = |(Monitor { id, name, .. }, standing): (Monitor, Standing)| {
        let summary = match named[&id].outage_id.and_then(|outage| diagnoses.remove(&outage)) {
            Some(diagnosis) => diagnosis.among(Neighbours::default()).summary,
            None => standing.message.unwrap_or_default(),
        };
        let (status, since) =
            (standing.status, named[&id].started_at.or(standing.raw_status_since));
        let acknowledged_by = acknowledged.remove(&id);
        (id, Sufferer { id, name, status, since, summary, acknowledged_by })
    };
    Ok(db.standings(&ids).await?.into_iter().map(sufferer).collect())
}

#[cfg(test)]
mod tests {
    use belfry_domain::diagnosis::Place;
    use belfry_store::Json;

    use super::*;

    fn grouped(monitors: &[(i64, &str, Cause, &[i64])]) -> Vec<Vec<i64>> {
        let troubled = monitors.iter().map(|(id, host, cause, depends_on)| Troubled {
            id: MonitorId(*id),
            place: Some(Json(Place {
                host: Some((*host).into()),
                address: None,
                depends_on: depends_on.iter().copied().map(MonitorId).collect(),
            })),
            outage_id: None,
            started_at: None,
            cause: Some(*cause),
        });
        let troubled = troubled.collect_vec();
        let ids =
            |(_, members): (_, Vec<&Troubled>)| members.iter().map(|it| it.id.0).collect_vec();
        group(&troubled).into_iter().map(ids).sorted().collect()
    }

    #[test]
    fn a_failing_dependency_comes_before_a_shared_host_and_cause() {
        let (refused, error) = (Cause::ConnectionRefused, Cause::ServerError);
        let groups = grouped(&[
            (1, "db", refused, &[]),
            (2, "web", error, &[3]),
            (3, "api", error, &[99, 1]),
            (4, "web", error, &[99]),
            (5, "web", error, &[]),
            (6, "web", refused, &[]),
        ]);
        assert_eq!(groups, [vec![1, 2, 3], vec![4, 5], vec![6]]);
    }

    #[test]
    fn a_cycle_ends() {
        let groups = grouped(&[(1, "a", Cause::Dns, &[2]), (2, "b", Cause::Dns, &[1])]);
        assert_eq!(groups.concat(), [1, 2]);
    }
}
