//! Telling a monitor that keeps failing and recovering from one that had an outage.
//!
//! Flapping changes no status and no uptime. It only lets alerts say so once.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Context, Decisions, Event, EventKind, Flapping, Outage, State};
use crate::Time;
use crate::monitor::{Rules, Status};
use crate::time::{HOUR, MINUTE};

/// This many outages that begin within one window are flapping.
const OUTAGES: usize = 4;

fn window(rules: &Rules) -> Duration {
    (rules.interval() * 30).clamp(MINUTE * 10, HOUR)
}

/// How long a flapping monitor must keep one status.
fn calm(rules: &Rules) -> Duration {
    (rules.interval() * 10).clamp(MINUTE, MINUTE * 15)
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Flaps {
    /// When the latest outages were confirmed.
    recent: Vec<Time>,
    flipped_at: Time,
    span: Option<Box<Event>>,
}

impl Flaps {
    pub fn follow(
        &mut self,
        before: Option<Outage>,
        after: Option<Outage>,
        paused: bool,
        Context { monitor_id, rules, now }: Context,
        decisions: &mut Decisions,
    ) -> Flapping {
        let gravity = |outage: Option<Outage>| outage.map_or(Status::Up, |it| it.status);
        if gravity(after) != gravity(before) || self.flipped_at > now {
            self.flipped_at = now;
        }
        let applies = rules.flap_detection && !paused;
        let is_over = !applies || now >= self.flipped_at + calm(rules);
        if let Some(span) = self.span.take_if(|_| is_over) {
            self.recent.clear();
            decisions.events.push(span.ended(now));
            return Flapping::Ended;
        }
        if self.span.is_some() {
            return Flapping::Continues;
        }
        if applies && gravity(after) > gravity(before) {
            self.recent.retain(|began| now.since(*began) <= window(rules));
            self.recent.push(now);
            if self.recent.len() >= OUTAGES {
                self.span =
                    Some(decisions.start(monitor_id, EventKind::Flapping, now).clone().into());
                return Flapping::Began;
            }
        }
        Flapping::No
    }
}

impl State {
    pub fn is_flapping(&self) -> bool {
        self.flaps.span.is_some()
    }

    /// When time alone will change this state, unless a reading does first.
    pub fn wakes_at(&self, rules: &Rules) -> Option<Time> {
        self.is_flapping().then(|| self.flaps.flipped_at + calm(rules))
    }
}
