//! One step of the status machine: take an input, then bring the status and the open spans in line.

use super::{
    Change, Event, EventKind, Finding, Flapping, News, Outage, Reading, State, Trouble, Verdict,
};
use crate::Time;
use crate::id::{MonitorId, OutageId};
use crate::monitor::{Rules, Status};

#[derive(Debug, Clone, Copy)]
pub enum Input<'a> {
    Reading(&'a Reading),
    /// What its locations' votes add up to.
    Verdict(&'a Verdict),
    /// What operators have set. Repeating it changes nothing.
    Standing {
        paused: bool,
        in_maintenance: bool,
    },
    /// [`State::wakes_at`] has come.
    Wake,
}

#[derive(Debug, Clone, Copy)]
pub struct Context<'a> {
    pub monitor_id: MonitorId,
    pub rules: &'a Rules,
    pub now: Time,
}

/// What steps have decided, to be committed together with the states that they left.
#[derive(Debug, Default)]
pub struct Decisions {
    /// Events are numbered here, so that a change can name its outage before it is stored.
    pub last_event_id: i64,
    /// An event appears when it starts, and again when it ends or its cause changes.
    pub events: Vec<Event>,
    pub news: News,
}

impl Decisions {
    pub(super) fn start(&mut self, monitor_id: MonitorId, kind: EventKind, at: Time) -> &mut Event {
        self.last_event_id += 1;
        self.events.push_mut(Event {
            id: OutageId(self.last_event_id),
            monitor_id,
            kind,
            started_at: at,
            ended_at: None,
            cause: None,
            message: String::new(),
        })
    }

    pub(super) fn instant(&mut self, monitor: MonitorId, kind: EventKind, at: Time, text: &str) {
        let event = self.start(monitor, kind, at);
        event.ended_at = Some(at);
        event.message = text.to_owned();
    }
}

impl State {
    /// Says whether the state must be stored with `decisions` for a restart to change nothing.
    pub fn step(&mut self, input: Input, context: Context, decisions: &mut Decisions) -> bool {
        let Context { monitor_id, now, .. } = context;
        let before = self.essentials();
        let (from, outage_before, was_doubted) = (self.status, self.outage, self.is_doubted());
        let mut paused = from == Status::Paused;
        let mut reading = None;
        match input {
            Input::Reading(late) if paused || self.is_late(late.at, now) => return false,
            Input::Reading(taken) => self.read(reading.insert(taken), taken.at),
            Input::Verdict(_) if paused => return false,
            Input::Verdict(verdict) => self.read(reading.insert(&verdict.reading), verdict.since),
            Input::Standing { paused: is_paused, in_maintenance } => {
                if is_paused && !paused {
                    self.forget_readings(now);
                } else if paused && !is_paused {
                    decisions.instant(monitor_id, EventKind::Resumed, now, "");
                }
                (paused, self.in_maintenance) = (is_paused, in_maintenance);
                self.was_paused_in_outage =
                    paused && (self.was_paused_in_outage || self.outage.is_some());
            }
            Input::Wake => {}
        }
        self.status = match (paused, self.in_maintenance) {
            (true, _) => Status::Paused,
            (false, true) => Status::Maintenance,
            (false, false) => self.raw_status,
        };

        let at = reading.map_or(now, |reading| reading.at.max(self.settled_at.min(now)));
        self.follow_unwatched(monitor_id, at, decisions);
        let ended = self.follow_outage(monitor_id, at, decisions);
        let opened = self.outage.map(|it| it.id) != outage_before.map(|it| it.id);
        let flapping = self.flaps.follow(outage_before, self.outage, paused, context, decisions);

        let doubt_changed = self.outage.is_some() && self.is_doubted() != was_doubted;
        let has_spread = matches!(input, Input::Verdict(Verdict { has_spread: true, .. }));
        let spread = self.outage.filter(|it| has_spread && it.status == self.status);
        if let Some(outage) = spread.filter(|_| self.outage == outage_before) {
            decisions.events.push(self.event_of(monitor_id, outage));
        }
        let is_news = self.status != from
            || self.outage != outage_before
            || doubt_changed
            || spread.is_some();
        if is_news || flapping == Flapping::Ended {
            self.changed_at = now.max(Time::from_millis(self.changed_at.millis() + 1));
            let doubt_lifted = was_doubted && !self.is_doubted() && self.status == Status::Down;
            decisions.news.changes.push(Change {
                monitor_id,
                at: self.changed_at,
                from,
                to: self.status,
                outage: self.outage,
                began: self.outage.is_some() && (opened || doubt_lifted),
                ended,
                flapping,
                doubted: self.is_doubted(),
                message: self.message.clone(),
                status_code: reading.and_then(|it| it.status_code),
                response_ms: reading.and_then(|it| it.response_ms),
                diagnosis: None,
            });
        }
        self.essentials() != before
    }

    /// A reading that started before the latest one fills history and decides nothing. After the
    /// clock is set back, every reading would seem so.
    pub fn is_late(&self, at: Time, now: Time) -> bool {
        at < self.read_at && self.read_at <= now
    }

    fn essentials(&self) -> impl PartialEq + use<> {
        let statuses = (self.status, self.raw_status, self.in_maintenance, self.changed_at);
        (statuses, self.streaks, self.cause, self.trouble)
    }

    /// What `reading` finds has been so `since` then.
    fn read(&mut self, reading: &Reading, since: Time) {
        let Reading { at, finding, retries, .. } = *reading;
        let outage = self.outage.map(|outage| outage.status);
        let raw_status = self.streaks.judge(finding, since, retries, outage);
        if let Finding::Unseen(blindness) = finding {
            if self.streaks.is_blind(retries) && !self.is_doubted() {
                self.trouble = blindness.map(Trouble::from);
            }
        } else {
            self.cause = finding.cause();
            self.trouble =
                (reading.doubted && raw_status == Status::Down).then_some(Trouble::MassFailure);
            self.watched_since.get_or_insert(at);
        }
        self.set_raw_status(raw_status, at);
        self.read_at = at;
        self.message.clone_from(&reading.message);
    }

    /// What was true before a pause says nothing about the time after it.
    fn forget_readings(&mut self, now: Time) {
        self.set_raw_status(Status::Unknown, now);
        (self.streaks, self.cause, self.trouble) = <_>::default();
        self.read_at = now;
        self.message.clear();
    }

    fn set_raw_status(&mut self, status: Status, at: Time) {
        if self.raw_status != status {
            (self.raw_status, self.raw_status_since) = (status, at);
        }
    }

    fn follow_unwatched(&mut self, monitor_id: MonitorId, at: Time, decisions: &mut Decisions) {
        let wanted = EventKind::of(self.status).filter(|kind| match kind {
            EventKind::Unknown => self.watched_since.is_some(),
            kind => !kind.is_outage(),
        });
        if let Some(ended) = self.unwatched.take_if(|open| Some(open.kind) != wanted) {
            if ended.kind != EventKind::Unknown {
                self.settled_at = at;
            }
            decisions.events.push(ended.ended(at));
        }
        if let (None, Some(kind)) = (&self.unwatched, wanted) {
            let event = decisions.start(monitor_id, kind, at);
            if kind == EventKind::Unknown {
                event.message.clone_from(&self.message);
            }
            self.unwatched = Some(event.clone().into());
        }
    }

    /// Returns the outage that has ended.
    fn follow_outage(
        &mut self,
        monitor_id: MonitorId,
        at: Time,
        decisions: &mut Decisions,
    ) -> Option<Outage> {
        let open = self.outage.map(|outage| outage.status);
        let (wanted, boundary) = match (self.status, self.raw_status) {
            (Status::Paused, _) | (_, Status::Up) => (None, at),
            (Status::Down, _) => (Some(Status::Down), self.streaks.failing.since),
            (Status::Degraded, _) if open.is_none() => {
                (Some(Status::Degraded), self.streaks.unwell.since)
            }
            (Status::Degraded, _) => (Some(Status::Degraded), at),
            _ => return None,
        };
        let boundary = boundary.max(self.settled_at).min(at);

        let ended = self.outage.take_if(|outage| Some(outage.status) != wanted);
        if let Some(ended) = ended {
            self.settled_at = boundary;
            decisions.events.push(self.event_of(monitor_id, ended).ended(boundary));
            if self.raw_status == Status::Up {
                decisions.instant(monitor_id, EventKind::Up, at, &self.message);
            }
        }
        let outage = match (self.outage, wanted) {
            (Some(outage), _) if outage.cause != self.cause => {
                Outage { cause: self.cause, ..outage }
            }
            (None, Some(status)) => {
                decisions.last_event_id += 1;
                self.settled_at = boundary;
                Outage {
                    id: OutageId(decisions.last_event_id),
                    status,
                    started_at: boundary,
                    trouble_since: ended.map_or(boundary, |ended| ended.trouble_since),
                    cause: self.cause,
                }
            }
            _ => return ended,
        };
        self.outage = Some(outage);
        decisions.events.push(self.event_of(monitor_id, outage));
        ended
    }

    fn event_of(&self, monitor_id: MonitorId, outage: Outage) -> Event {
        Event {
            id: outage.id,
            monitor_id,
            kind: if outage.status == Status::Down { EventKind::Down } else { EventKind::Degraded },
            started_at: outage.started_at,
            ended_at: None,
            cause: outage.cause,
            message: self.message.clone(),
        }
    }
}
