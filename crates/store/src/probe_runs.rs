//! How many of each probe's checks have been stored, so that one sent again is not stored again.

use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::time::DAY;

use crate::{Result, Tx};

/// Longer than a probe keeps a check.
const REMEMBERED: Duration = DAY.saturating_mul(30);

impl Tx {
    /// Notes that a run's checks numbered below `through` are stored, and returns the number that
    /// was noted before. Another transaction about the same run waits for this one.
    pub async fn advance_run(
        &mut self,
        location: &str,
        run: &str,
        through: u64,
        now: Time,
    ) -> Result<u64> {
        let sql = "INSERT INTO probe_runs VALUES ($1, $2, 0, $3)
                   ON CONFLICT (location, run) DO UPDATE SET heard_at = $3 RETURNING through";
        let before: u64 = self.one(sql, params![location, run, now]).await?;
        let sql = "UPDATE probe_runs SET through = $3 WHERE location = $1 AND run = $2";
        self.execute(sql, params![location, run, through.max(before)]).await?;
        if before == 0 {
            let sql = "DELETE FROM probe_runs WHERE heard_at < $1";
            self.execute(sql, params![now - REMEMBERED]).await?;
        }
        Ok(before)
    }
}
