//! Maintenance windows. Whether one is open is computed from its schedule and the time, and is
//! never stored, so no restart can leave a window open or make it miss a turn.

mod recurrence;
mod schedule;
#[cfg(test)]
mod tests;

pub use self::schedule::{Schedule, ScheduleFields, Strategy};
use crate::id::{MonitorId, PageId, WindowId};
use crate::{Time, word_enum};

#[derive(Debug, Clone, PartialEq)]
pub struct Window {
    pub id: WindowId,
    pub title: String,
    pub description: String,
    pub schedule: Schedule,
    /// When it was last switched on. Nothing before that counts as maintenance.
    pub activated_at: Time,
    /// When it was switched off, if it is off.
    pub deactivated_at: Option<Time>,
    /// A group stands for its members too.
    pub monitor_ids: Vec<MonitorId>,
    /// The pages that announce it.
    pub status_page_ids: Vec<PageId>,
}

word_enum! {
    pub enum WindowState {
        Active = "active",
        Scheduled = "scheduled",
        Paused = "paused",
        Ended = "ended",
    }
}

/// One turn of a window, from `start` up to but not including `end`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn {
    pub start: Time,
    /// [`Time::MAX`] until someone ends it.
    pub end: Time,
}

impl Turn {
    pub fn known_end(self) -> Option<Time> {
        (self.end < Time::MAX).then_some(self.end)
    }
}

impl Window {
    pub fn is_switched_on(&self) -> bool {
        self.deactivated_at.is_none()
    }

    /// The turns that end after `time`, earliest first. A schedule's turns may overlap.
    pub fn turns_after(&self, time: Time) -> impl Iterator<Item = Turn> {
        let switched_on =
            Turn { start: self.activated_at, end: self.deactivated_at.unwrap_or(Time::MAX) };
        self.schedule.turns_within(switched_on, time)
    }

    /// The turn that is running at `now`, or else the next one.
    pub fn turn_at(&self, now: Time) -> Option<Turn> {
        self.turns_after(now).next().filter(|_| self.is_switched_on())
    }

    pub fn is_open(&self, now: Time) -> bool {
        self.state(now) == WindowState::Active
    }

    pub fn state(&self, now: Time) -> WindowState {
        match self.turn_at(now) {
            Some(turn) if turn.start <= now => WindowState::Active,
            Some(_) => WindowState::Scheduled,
            None if self.is_switched_on() || self.schedule.strategy() == Strategy::Manual => {
                WindowState::Ended
            }
            None => WindowState::Paused,
        }
    }

    /// The state stays as it is at `now` until this time at least; without one, until an edit.
    pub fn next_change(&self, now: Time) -> Option<Time> {
        let turn = self.turn_at(now)?;
        if turn.start > now { Some(turn.start) } else { turn.known_end() }
    }
}
