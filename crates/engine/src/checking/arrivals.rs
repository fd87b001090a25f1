//! Taking in the checks of other nodes and of probes.

use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::check::Outcome;
use belfry_domain::relay::Finished;
use belfry_store::Result;
use belfry_store::maintenance::Maintenance;

use super::Recorder;

const ARRIVALS_AT_ONCE: usize = 32;
const HELD_UP: Duration = Duration::from_secs(2);

impl Recorder {
    /// Says whether more are waiting. The next commit removes those taken.
    pub(super) async fn take_arrivals(&mut self) -> Result<bool> {
        let mut db = self.ops.store.read().await?;
        let arrivals = db.waiting_arrivals(&self.taken_arrivals, ARRIVALS_AT_ONCE).await?;
        drop(db);
        let has_more = arrivals.len() == ARRIVALS_AT_ONCE;
        for arrival in arrivals {
            let finished = arrival.finished.0.unwrap_or_default();
            // Whoever made them may have seen an edit first.
            if finished.iter().any(|it| !self.bookmark.has_seen(it.revision)) {
                self.follow_edits().await?;
            }
            let now = self.ops.clock.now();
            for finished in self.without_excused(finished, now).await? {
                self.fleet.take_finished(&arrival.location, finished, now);
            }
            if let Some(strain) = arrival.strain {
                self.fleet.troubles.feel(strain, now);
            }
            self.taken_arrivals.push(arrival.id);
        }
        Ok(has_more)
    }

    /// A failure that was held up may be from a window of maintenance that has closed since.
    async fn without_excused(&self, finished: Vec<Finished>, now: Time) -> Result<Vec<Finished>> {
        let (mut kept, mut then, mut holds) = (Vec::new(), Maintenance::default(), now..now);
        for it in finished {
            let at = it.check.at;
            if it.check.outcome != Outcome::Passed && now.since(at) > HELD_UP {
                if !holds.contains(&at) {
                    then = self.ops.store.read().await?.maintenance(at).await?;
                    holds = at..then.next_change.unwrap_or(Time::MAX);
                }
                if then.monitors.contains_key(&it.id) && !self.fleet.is_in_maintenance(it.id) {
                    continue;
                }
            }
            kept.push(it);
        }
        Ok(kept)
    }
}
