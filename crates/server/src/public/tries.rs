//! Counting what each visitor tries. Counts are forgotten together when their period ends, which
//! also bounds the memory that they take.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Mutex;
use std::time::Duration;

use belfry_domain::Time;
use belfry_ops::sign_in::network_of;

use super::visit::Visit;

pub struct Tries {
    period: Duration,
    most_each: u32,
    most_in_all: u32,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    until: Time,
    each: HashMap<Option<IpAddr>, u32>,
    in_all: u32,
}

impl Tries {
    pub fn new(period: Duration, most_each: u32, most_in_all: u32) -> Self {
        Self { period, most_each, most_in_all, counts: Mutex::default() }
    }

    /// Lets the visitor try, or says how long to wait. A try is counted unless it `is_free`, which
    /// is not revealed to a visitor who has used up their tries.
    pub fn admit(&self, visit: &Visit, is_free: bool) -> Result<(), Duration> {
        let (visitor, now) = (visit.address().map(network_of), visit.now);
        let mut counts = self.counts.lock().expect("nothing panics while holding it");
        if now >= counts.until {
            *counts = Counts { until: now + self.period, ..Counts::default() };
        }
        let tries = counts.each.get(&visitor).copied().unwrap_or(0);
        if tries >= self.most_each || counts.in_all >= self.most_in_all {
            return Err(counts.until.since(now));
        }
        if !is_free {
            counts.each.insert(visitor, tries + 1);
            counts.in_all += 1;
        }
        Ok(())
    }
}
