//! Keeping deadlines true when the clock jumps.

use belfry_domain::jump::Jump;
use itertools::Itertools;

use super::{Fleet, Watched};

impl Fleet {
    pub fn follow_jump(&mut self, jump: Jump) {
        for id in self.monitors.keys().copied().collect_vec() {
            let Some(monitor) = self.monitors.get_mut(&id) else { continue };
            let Watched { configured, kept, last_entry_at, .. } = &mut **monitor;
            *last_entry_at = jump.to.min(*last_entry_at);
            if let Some((expected, turns)) = kept.expectation.as_mut().zip(configured.push_turns())
            {
                expected.follow(jump, turns);
                self.backlog.store_now(id);
            }
            self.set_alarm(id);
        }
    }
}
