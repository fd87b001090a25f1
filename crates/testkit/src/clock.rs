//! A clock that moves only when told to.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use belfry_domain::Time;
use belfry_net::Clock;

#[derive(Clone)]
pub struct TestClock(Arc<Mutex<Time>>);

impl Default for TestClock {
    fn default() -> Self {
        Self(Arc::new(Mutex::new("2030-01-01T12:00:00Z".parse().unwrap())))
    }
}

impl TestClock {
    pub fn now(&self) -> Time {
        *self.0.lock().unwrap()
    }

    pub fn advance(&self, by: Duration) {
        *self.0.lock().unwrap() += by;
    }

    pub fn clock(&self) -> Clock {
        let this = self.clone();
        Clock::new(move || this.now())
    }
}
