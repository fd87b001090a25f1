//! What a node knows of the latest checks while another records them, so that it can answer alike.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use belfry_domain::id::MonitorId;
use belfry_ops::runtime::Latest;
use belfry_store::{Result, Store};
use itertools::Itertools;
use tokio::time::Instant;

use crate::board::Board;
use crate::bookmark::Remaining;

/// Certificates are not in history, and seldom change.
const CERTIFICATES_LAST: Duration = Duration::from_secs(15 * 60);

#[derive(Default)]
pub struct Mirror {
    /// Where it has read the journal to.
    read_to: Option<i64>,
    /// The monitors whose certificate, or lack of one, has been read since `began_at`.
    certified: HashSet<MonitorId>,
    began_at: Option<Instant>,
}

impl Mirror {
    pub async fn follow(&mut self, store: &Store, board: &Board) -> Result<()> {
        let mut db = store.read().await?;
        if self.began_at.get_or_insert_with(Instant::now).elapsed() >= CERTIFICATES_LAST {
            (self.certified, self.began_at) = <_>::default();
            let remaining = Remaining::load(&mut db).await?;
            board.live().keep_only(&remaining);
        }
        let (checks, read_to) = db.checks_appended_after(self.read_to).await?;
        let ids = checks.iter().map(|(id, _)| *id);
        let uncertified = ids.filter(|id| self.certified.insert(*id)).collect_vec();
        let mut kept =
            if uncertified.is_empty() { HashMap::new() } else { db.kept(&uncertified).await? };
        let mut live = board.live();
        for (id, entry) in checks {
            let certificate = match kept.remove(&id) {
                Some(kept) => kept.memory.certificate,
                None => live.latest.get(&id).and_then(|it| it.certificate.clone()),
            };
            let (response_ms, cause) = (entry.response_ms(), entry.result.cause);
            live.note(id, &entry, Latest { response_ms, cause, certificate });
        }
        self.read_to = Some(read_to);
        Ok(())
    }
}
