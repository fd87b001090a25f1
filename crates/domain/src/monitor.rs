//! What every monitor has, whatever its type. A type's own settings live with its check.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::location::MOST_FOR_A_MONITOR;
use crate::{Problems, word_enum};

word_enum! {
    pub enum Status {
        /// No check yet, or Belfry could not look.
        Unknown = "unknown",
        Up = "up",
        Degraded = "degraded",
        /// Failing, with retries left.
        Pending = "pending",
        Down = "down",
        Maintenance = "maintenance",
        Paused = "paused",
    }
}

word_enum! {
    /// How a monitor came to be.
    pub enum Source {
        Manual = "manual",
        Config = "config",
    }
}

const DEFAULT_TIMEOUT_SECONDS: u32 = 10;

/// When to check, and how to judge and announce what the checks find.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// Seconds between checks.
    #[schemars(range(min = 1, max = 86_400))]
    pub interval_seconds: u32,
    /// Seconds between checks while retries are left. The interval when null.
    #[schemars(range(min = 1, max = 86_400))]
    pub retry_interval_seconds: Option<u32>,
    /// The deadline for a whole check. When left out: 10, or the interval if that is shorter.
    #[schemars(range(min = 1, max = 300))]
    pub timeout_seconds: Option<u32>,
    /// How many more checks must fail before the monitor is down.
    #[schemars(range(max = 20))]
    pub retries: u32,
    /// How many of its locations must agree that it is down. A majority when null.
    #[schemars(range(min = 1, max = 32))]
    pub quorum: Option<u32>,
    /// A check that passes but takes longer than this is degraded.
    #[schemars(range(min = 1, max = 300_000))]
    pub degraded_after_ms: Option<u32>,
    /// Up when the check fails, and down when it passes.
    pub upside_down: bool,
    /// Alert once when the monitor keeps going down and up, instead of each time.
    pub flap_detection: bool,
    /// Alert before a certificate expires.
    pub expiry_notify: bool,
    /// How many days before.
    #[schemars(range(min = 1, max = 365))]
    pub expiry_days: u32,
    /// Remind after this many more failed checks; 0 for never.
    #[schemars(range(max = 100_000))]
    pub resend_interval: u32,
    /// Alert the escalation channels after being down this long; 0 for never.
    #[schemars(range(max = 10_080))]
    pub escalation_minutes: u32,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            interval_seconds: 60,
            retry_interval_seconds: None,
            timeout_seconds: None,
            retries: 2,
            quorum: None,
            degraded_after_ms: None,
            upside_down: false,
            flap_detection: true,
            expiry_notify: true,
            expiry_days: 14,
            resend_interval: 0,
            escalation_minutes: 0,
        }
    }
}

impl Rules {
    pub fn interval(&self) -> Duration {
        Duration::from_secs(self.interval_seconds.into())
    }

    pub fn retry_interval(&self) -> Duration {
        Duration::from_secs(self.retry_interval_seconds.unwrap_or(self.interval_seconds).into())
    }

    pub fn timeout(&self) -> Duration {
        let by_default = DEFAULT_TIMEOUT_SECONDS.min(self.interval_seconds);
        Duration::from_secs(self.timeout_seconds.unwrap_or(by_default).into())
    }

    pub fn problems(&self) -> Problems {
        let mut problems = Problems::default();
        for (field, value, allowed) in [
            ("interval_seconds", Some(self.interval_seconds), 1..=86_400),
            ("retry_interval_seconds", self.retry_interval_seconds, 1..=86_400),
            ("timeout_seconds", self.timeout_seconds, 1..=300),
            ("retries", Some(self.retries), 0..=20),
            ("quorum", self.quorum, 1..=MOST_FOR_A_MONITOR as u32),
            ("degraded_after_ms", self.degraded_after_ms, 1..=300_000),
            ("expiry_days", Some(self.expiry_days), 1..=365),
            ("resend_interval", Some(self.resend_interval), 0..=100_000),
            ("escalation_minutes", Some(self.escalation_minutes), 0..=10_080),
        ] {
            if let Some(value) = value {
                problems.range(field, value, allowed);
            }
        }
        if problems.is_empty() && self.timeout() > self.interval() {
            problems.add("timeout_seconds", "must not be longer than interval_seconds");
        }
        problems
    }
}
