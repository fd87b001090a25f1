//! A page's answer in one sentence. The worst state wins, and all is called well only when every
//! component is known to be well and no incident is open.

use belfry_domain::incident::{Impact, Severity};
use belfry_domain::word::Word;
use itertools::Itertools;

use crate::Snapshot;
use crate::snapshot::State;
use crate::words::Words;

/// The colour and sign of an open incident that states no impact.
pub const NOTICE: &str = "notice";

pub struct Verdict {
    /// None when the only news is an open incident that states no impact.
    pub state: Option<State>,
    pub sentence: String,
}

impl Verdict {
    pub fn of(snapshot: &Snapshot) -> Self {
        let words = Words::of(snapshot.page.language);
        let worst = snapshot.components().max_set_by_key(|component| component.state);
        let names = worst.iter().map(|component| component.name.as_str()).collect_vec();
        let state = worst.first().map(|component| component.state);
        let troubles = snapshot.open_incidents().filter(|it| it.severity != Severity::Success);
        let impacts = troubles.map(|incident| incident.present_impact()).collect_vec();
        let is_maintained = snapshot.maintenance.iter().any(|it| it.is_running(snapshot.taken_at));

        let naming = |state: State| Self {
            state: Some(state),
            sentence: words.with(&format!("headline-{state}"), [("names", words.names(&names))]),
        };
        let plainly = |state, key| Self { state: Some(state), sentence: words.get(key) };
        match (state, impacts.iter().max()) {
            (Some(state), impact)
                if state >= State::Degraded && impact.is_none_or(|it| state >= (*it).into()) =>
            {
                naming(state)
            }
            (_, Some(&impact)) => Self {
                state: (impact > Impact::Operational).then_some(impact.into()),
                sentence: words.with("headline-incidents", [("count", impacts.len())]),
            },
            (Some(State::Maintenance), _) => naming(State::Maintenance),
            _ if is_maintained => plainly(State::Maintenance, "headline-maintenance"),
            (Some(State::Unknown), _) => naming(State::Unknown),
            (Some(_), _) => plainly(State::Operational, "headline-operational"),
            (None, _) => plainly(State::Unknown, "headline-empty"),
        }
    }

    pub fn tone(&self) -> &'static str {
        self.state.map_or(NOTICE, State::as_str)
    }
}
