//! Belfry's own trouble and its probes', told once when it begins and once when it has passed.

use std::collections::BTreeMap;
use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::history::SERVER;
use belfry_domain::status::{State, Trouble, TroubleChange};
use belfry_store::states::OpenTrouble;

/// Trouble has passed when there has been no sign of it for this long.
const CALM: Duration = Duration::from_secs(10);

pub struct Troubles(BTreeMap<Key, Signs>);

/// With the name of the probe that has it, unless the server does.
type Key = (Option<String>, Trouble);

#[derive(Default)]
struct Signs {
    /// How many monitors have it now.
    monitors: usize,
    example: Option<String>,
    seen_at: Option<Time>,
    told_at: Option<Time>,
}

impl Troubles {
    pub fn new(told: Vec<OpenTrouble>, now: Time) -> Self {
        let signs = |OpenTrouble { probe, kind, since, .. }| {
            ((probe, kind), Signs { seen_at: Some(now), told_at: Some(since), ..Signs::default() })
        };
        Self(told.into_iter().map(signs).collect())
    }

    /// Counts the trouble that a monitor has, if any.
    pub fn afflict(&mut self, name: &str, state: &State) {
        for (key, message) in of_monitor(state) {
            let signs = self.0.entry(key).or_default();
            signs.monitors += 1;
            signs.example.get_or_insert_with(|| {
                format!("First seen on {name}: {}.", message.trim_end_matches('.'))
            });
        }
    }

    /// Undoes [`Self::afflict`].
    pub fn release(&mut self, state: &State) {
        of_monitor(state).for_each(|(key, _)| self.relieve(&key));
    }

    pub fn relieve(&mut self, key: &Key) {
        if let Some(signs) = self.0.get_mut(key) {
            signs.monitors = signs.monitors.saturating_sub(1);
        }
    }

    /// Notes trouble of the server's that belongs to no monitor.
    pub fn feel(&mut self, trouble: Trouble, now: Time) {
        self.feel_at(None, trouble, now);
    }

    pub fn feel_at(&mut self, probe: Option<&str>, trouble: Trouble, now: Time) {
        self.0.entry((probe.map(str::to_owned), trouble)).or_default().seen_at = Some(now);
    }

    pub fn is_told(&self, probe: &str, trouble: Trouble) -> bool {
        self.0.get(&(Some(probe.to_owned()), trouble)).is_some_and(|it| it.told_at.is_some())
    }

    /// Whether Belfry's own link is known or thought to be down.
    pub fn is_cut_off(&self) -> bool {
        let afflicts = |trouble| self.0.get(&(None, trouble)).is_some_and(|it| it.monitors > 0);
        afflicts(Trouble::Link) || afflicts(Trouble::MassFailure)
    }

    pub fn changes(&mut self, now: Time) -> Vec<TroubleChange> {
        let mut changes = Vec::new();
        self.0.retain(|&(ref probe, trouble), signs| {
            // The clock may have been set back.
            if signs.monitors > 0 || signs.seen_at > Some(now) {
                signs.seen_at = Some(now);
            }
            let ongoing = signs.seen_at.is_some_and(|at| now.since(at) < CALM);
            if ongoing != signs.told_at.is_some() {
                let since = *signs.told_at.get_or_insert(now);
                let advice = trouble.advice(probe.as_deref());
                let message = match (ongoing, &signs.example) {
                    (true, Some(example)) => format!("{advice} {example}"),
                    (true, None) => advice.to_owned(),
                    (false, _) => "It has passed.".to_owned(),
                };
                let probe = probe.clone();
                changes.push(TroubleChange { trouble, probe, ongoing, since, message });
            }
            ongoing
        });
        changes
    }
}

/// With a poll, each location's trouble is its own.
fn of_monitor(state: &State) -> impl Iterator<Item = (Key, &str)> {
    let own = state.trouble.filter(|_| state.poll.is_none());
    let votes = state.poll.iter().flat_map(|poll| poll.votes()).filter_map(|vote| {
        let trouble = vote.trouble?;
        let probe = (vote.location != SERVER).then(|| vote.location.clone());
        Some(((probe, trouble), vote.message.as_str()))
    });
    own.map(|trouble| ((None, trouble), state.message.as_str())).into_iter().chain(votes)
}
