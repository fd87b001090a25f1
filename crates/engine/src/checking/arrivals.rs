//! Taking in the checks of other nodes and of probes.

use belfry_store::Result;

use super::Recorder;

const ARRIVALS_AT_ONCE: usize = 32;

impl Recorder {
    /// Says whether more are waiting. The next commit removes those taken.
    pub(super) async fn take_arrivals(&mut self) -> Result<bool> {
        let mut db = self.ops.store.read().await?;
        let arrivals = db.waiting_arrivals(&self.taken_arrivals, ARRIVALS_AT_ONCE).await?;
        drop(db);
        for arrival in &arrivals {
            let finished = arrival.finished();
            // Whoever made them may have seen an edit first.
            if finished.iter().any(|it| it.revision > self.revision) {
                self.follow_edits().await?;
            }
            let now = self.ops.clock.now();
            for finished in finished {
                self.fleet.take_finished(&arrival.location, finished, now);
            }
            if let Some(strain) = arrival.strain {
                self.fleet.troubles.feel(strain, now);
            }
            self.taken_arrivals.push(arrival.id);
        }
        Ok(arrivals.len() == ARRIVALS_AT_ONCE)
    }
}
