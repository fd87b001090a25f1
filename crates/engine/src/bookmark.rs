//! Finding the monitors that were edited or deleted since a loop last looked.

use belfry_domain::id::MonitorId;
use belfry_store::{Db, Result};

/// Of the monitors that there were: the highest revision and id, and how many. None before a look.
#[derive(Default)]
pub struct Bookmark(Option<(i64, Option<MonitorId>, usize)>);

pub struct Edits {
    /// With their revisions.
    pub edited: Vec<(MonitorId, i64)>,
    /// None when no monitor can have been deleted.
    pub remaining: Option<Remaining>,
}

/// Every monitor that there is.
pub struct Remaining(Vec<(MonitorId, i64)>);

impl Bookmark {
    /// Read it from a snapshot. Its cost follows what was edited, unless a monitor was deleted.
    pub async fn advance(&mut self, db: &mut Db) -> Result<Edits> {
        let (revision, last_id, count) = self.0.unwrap_or_default();
        let edited = db.monitors_edited_after(revision).await?;
        let added = edited.iter().filter(|(id, _)| Some(*id) > last_id).count();
        let present = db.monitor_count().await?;
        let remaining = match self.0 {
            Some(_) if present == count + added => None,
            _ => Some(Remaining::load(db).await?),
        };
        let revision = edited.iter().map(|(_, it)| *it).fold(revision, i64::max);
        let last_id = edited.iter().map(|(id, _)| *id).max().max(last_id);
        self.0 = Some((revision, last_id, present));
        Ok(Edits { edited, remaining })
    }

    pub fn has_seen(&self, revision: i64) -> bool {
        self.0.is_some_and(|(highest, ..)| revision <= highest)
    }
}

impl Remaining {
    pub async fn load(db: &mut Db) -> Result<Self> {
        db.monitor_revisions().await.map(Self)
    }

    pub fn has(&self, id: MonitorId) -> bool {
        self.0.binary_search_by_key(&id, |(id, _)| *id).is_ok()
    }
}
