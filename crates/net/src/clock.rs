//! The time of day, which like the network comes from outside.

use std::sync::Arc;
use std::time::SystemTime;

use belfry_domain::Time;

#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> Time + Send + Sync>);

impl Clock {
    pub fn system() -> Self {
        Self::new(|| Time::EPOCH + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
    }

    pub fn new(now: impl Fn() -> Time + Send + Sync + 'static) -> Self {
        Self(Arc::new(now))
    }

    pub fn now(&self) -> Time {
        (self.0)()
    }
}
