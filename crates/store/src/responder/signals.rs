//! Each monitor's latest signal.

use std::collections::{BTreeMap, BTreeSet};

use belfry_domain::Time;
use belfry_domain::id::MonitorId;
use belfry_domain::signal::{Signal, Standing};

use crate::{Db, Json, Result, Tx};

pub type Standings = BTreeMap<MonitorId, Standing>;

record! {
    pub struct Arrival {
        pub monitor_id: MonitorId,
        pub revision: i64,
        pub received_at: Time,
    }
}

impl Db {
    pub async fn signals(&mut self, platform: &str, of: &[MonitorId]) -> Result<Standings> {
        let sql = "SELECT standing FROM signals
                   WHERE platform = $1 AND monitor_id IN (SELECT value FROM json_each($2))";
        self.all(sql, params![platform, Json(of)]).await.map(by_monitor)
    }

    pub async fn all_signals(&mut self, platform: &str) -> Result<Standings> {
        let sql = "SELECT standing FROM signals WHERE platform = $1";
        self.all(sql, params![platform]).await.map(by_monitor)
    }

    /// The signals that arrived after `revision`, oldest first.
    pub async fn arrivals(&mut self, platform: &str, revision: i64) -> Result<Vec<Arrival>> {
        let sql = "SELECT monitor_id, revision, received_at FROM signals
                   WHERE platform = $1 AND revision > $2 ORDER BY revision";
        self.all(sql, params![platform, revision]).await
    }
}

fn by_monitor(rows: Vec<Json<Standing>>) -> Standings {
    rows.into_iter().map(|Json(standing)| (standing.signal.monitor, standing)).collect()
}

impl Tx {
    /// Keeps the signals that are news, and says of each whether it was. The transaction must come
    /// from [`Store::event`](crate::Store::event), which is how the responder learns of them.
    pub async fn record_signals(
        &mut self,
        platform: &str,
        signals: Vec<Signal>,
        now: Time,
    ) -> Result<Vec<bool>> {
        let revision = self.sequence.expect("signals are recorded as events").events;
        let monitors: Vec<_> = signals.iter().map(|signal| signal.monitor).collect();
        let mut standings = self.signals(platform, &monitors).await?;
        let mut changed = BTreeSet::new();
        let mut news = Vec::with_capacity(signals.len());
        for (monitor, signal) in monitors.into_iter().zip(signals) {
            let standing = Standing::after(standings.get(&monitor), signal, now);
            news.push(standing.is_some());
            if let Some(standing) = standing {
                standings.insert(monitor, standing);
                changed.insert(monitor);
            }
        }
        let rows = changed.iter().map(|id| row![platform, id, revision, now, Json(&standings[id])]);
        self.insert_all::<(), _>(
            "INSERT INTO signals (platform, monitor_id, revision, received_at, standing)",
            rows.collect(),
            "ON CONFLICT (platform, monitor_id) DO UPDATE SET revision = excluded.revision,
             received_at = excluded.received_at, standing = excluded.standing",
        )
        .await?;
        Ok(news)
    }
}
