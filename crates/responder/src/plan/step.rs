//! Whether there is anything to say now. Bad news and good go out at once; the rest is paced.

use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::incident::Stage;
use belfry_domain::time::{DAY, MINUTE};

use super::Picture;
use crate::facts::Step;
use crate::ledger::{Account, Phase};

/// The least time before an update that is neither worse news nor the end.
const PACE: Duration = MINUTE.saturating_mul(5);
/// Each reminder doubles this, up to a day.
const FIRST_REMINDER: Duration = MINUTE.saturating_mul(30);
/// How long an incident that has relapsed must stay well to be resolved.
const QUIET: Duration = MINUTE.saturating_mul(10);

/// `said` is the open incident, or the resolved one that a failing component was part of.
pub(super) fn next(said: Option<&Account>, picture: &Picture<'_>, now: Time) -> Option<Step> {
    let Some(said) = said else {
        return (!picture.entries.is_empty()).then_some(Step::Opened);
    };
    let mut entries = picture.entries.iter().map(|(id, entry)| (entry, said.entries.get(id)));
    let is_worse = entries.clone().any(|(entry, said)| entry.is_worse_than(said));
    let has_changed = entries.any(|(entry, said)| said.is_some_and(|it| entry.differs_from(it)));
    let silence = now.since(said.written_at);
    let is_paced = silence >= PACE;
    let reminder = FIRST_REMINDER.saturating_mul(2u32.saturating_pow(said.reminders)).min(DAY);
    let is_due = if has_changed { is_paced } else { silence >= reminder };
    let is_monitoring = said.stage == Stage::Monitoring;
    let had_recovered =
        !said.entries.is_empty() && said.entries.values().all(|it| it.phase != Phase::Failing);
    let fails_again = (picture.entries.iter())
        .any(|(id, entry)| entry.phase == Phase::Failing && said.entries.contains_key(id));

    if had_recovered && fails_again {
        Some(Step::Reopened)
    } else if is_worse {
        // What was never described cannot be said to have become worse.
        Some(if said.is_vague { Step::Opened } else { Step::Worsened })
    } else if picture.has(Phase::Failing) {
        is_due.then_some(if has_changed { Step::Changed } else { Step::Ongoing })
    } else if picture.is_incomplete || picture.entries.is_empty() {
        (has_changed && is_paced).then_some(Step::Changed)
    } else if picture.has(Phase::Lingering) {
        (!is_monitoring || is_due).then_some(Step::Monitoring)
    } else if said.relapses == 0
        || now.since(picture.last_change.unwrap_or(said.written_at)) >= QUIET
    {
        Some(Step::Resolved)
    } else {
        // From its second relapse on, an incident is flapping, and recovery is no longer news.
        let is_news = said.relapses == 1 || is_paced;
        ((has_changed || !is_monitoring) && is_news).then_some(Step::Monitoring)
    }
}
