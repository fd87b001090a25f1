//! The jobs that a scheduler has been given, for whoever runs checks away from the recorder.

use std::collections::HashMap;

use belfry_domain::id::MonitorId;

use super::{Job, Order};

/// Each job's revision.
#[derive(Default)]
pub struct Roster(HashMap<MonitorId, i64>);

impl Roster {
    pub fn has(&self, id: MonitorId, revision: i64) -> bool {
        self.0.get(&id) == Some(&revision)
    }

    /// None if the scheduler has it already.
    pub fn put(&mut self, job: Job) -> Option<Order> {
        let is_new = self.0.insert(job.id, job.revision) != Some(job.revision);
        is_new.then_some(Order::Put { job, reached_at: None })
    }

    pub fn remove(&mut self, id: MonitorId) -> Option<Order> {
        self.0.remove(&id).map(|_| Order::Remove(id))
    }

    pub fn keep_only(&mut self, is_wanted: impl Fn(MonitorId) -> bool) -> Vec<Order> {
        self.0.extract_if(|id, _| !is_wanted(*id)).map(|(id, _)| Order::Remove(id)).collect()
    }
}
