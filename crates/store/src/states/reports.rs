//! The status machine's inbox. Any node or process may add to it, so a status keeps one writer.

use belfry_domain::id::MonitorId;
use belfry_domain::status::Report;

use crate::{Db, Json, Result, Salvaged, Tx};

record! {
    pub struct StoredReport {
        pub id: i64,
        pub monitor_id: MonitorId,
        pub report: Salvaged<Report>,
    }
}

impl Db {
    /// Oldest first.
    pub async fn reports(&mut self, limit: usize) -> Result<Vec<StoredReport>> {
        let sql = "SELECT id, monitor_id, report FROM reports ORDER BY id LIMIT $1";
        self.all(sql, params![limit]).await
    }

    /// The ids of the oldest and the newest that wait.
    pub async fn waiting_reports(&mut self) -> Result<Option<(i64, i64)>> {
        let sql = "SELECT (SELECT MIN(id) FROM reports), (SELECT MAX(id) FROM reports)";
        let (oldest, newest): (Option<i64>, Option<i64>) = self.one(sql, params![]).await?;
        Ok(oldest.zip(newest))
    }
}

impl Tx {
    /// Once this commits the reports are certain to be applied, in order.
    pub async fn report(&mut self, reports: &[(MonitorId, Report)]) -> Result<()> {
        let rows = reports.iter().map(|(id, report)| row![id, Json(report)]).collect();
        self.insert_all::<(), _>("INSERT INTO reports (monitor_id, report)", rows, "")
            .await
            .map(drop)
    }

    pub async fn forget_reports(&mut self, ids: &[i64]) -> Result<()> {
        self.delete("reports", ids).await
    }
}
