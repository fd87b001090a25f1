//! Belfry's own trouble, told once when it begins and once when it has passed.

use std::collections::BTreeMap;
use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::status::{State, Trouble, TroubleChange};
use belfry_store::states::OpenTrouble;

/// Trouble has passed when there has been no sign of it for this long.
const CALM: Duration = Duration::from_secs(10);

pub struct Troubles(BTreeMap<Trouble, Signs>);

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
        let signs = |told: OpenTrouble| {
            (told.kind, Signs { seen_at: Some(now), told_at: Some(told.since), ..Signs::default() })
        };
        Self(told.into_iter().map(signs).collect())
    }

    /// Counts the trouble that a monitor has, if any.
    pub fn afflict(&mut self, name: &str, state: &State) {
        if let Some(trouble) = state.trouble {
            let signs = self.0.entry(trouble).or_default();
            signs.monitors += 1;
            signs.example.get_or_insert_with(|| {
                format!("First seen on {name}: {}.", state.message.trim_end_matches('.'))
            });
        }
    }

    pub fn release(&mut self, trouble: Option<Trouble>) {
        if let Some(signs) = trouble.and_then(|trouble| self.0.get_mut(&trouble)) {
            signs.monitors = signs.monitors.saturating_sub(1);
        }
    }

    /// Notes trouble that belongs to no monitor.
    pub fn feel(&mut self, trouble: Trouble, now: Time) {
        self.0.entry(trouble).or_default().seen_at = Some(now);
    }

    /// Whether Belfry's own link is known or thought to be down.
    pub fn is_cut_off(&self) -> bool {
        let afflicts = |trouble| self.0.get(&trouble).is_some_and(|signs| signs.monitors > 0);
        afflicts(Trouble::Link) || afflicts(Trouble::MassFailure)
    }

    pub fn changes(&mut self, now: Time) -> Vec<TroubleChange> {
        let mut changes = Vec::new();
        self.0.retain(|&trouble, signs| {
            if signs.monitors > 0 {
                signs.seen_at = Some(now);
            }
            let ongoing = signs.seen_at.is_some_and(|at| now.since(at) < CALM);
            if ongoing != signs.told_at.is_some() {
                let since = *signs.told_at.get_or_insert(now);
                let message = match (ongoing, &signs.example) {
                    (true, Some(example)) => format!("{} {example}", trouble.advice()),
                    (true, None) => trouble.advice().to_owned(),
                    (false, _) => "It has passed.".to_owned(),
                };
                changes.push(TroubleChange { trouble, ongoing, since, message });
            }
            ongoing
        });
        changes
    }
}
