//! Should this channel hear about this monitor now? If not, why not?

use std::collections::HashMap;
use std::time::Duration;

use super::watch::{Standing, Thread, Told, Watch};
use super::{Dependents, Event, Style};
use crate::id::ChannelId;
use crate::monitor::{Rules, Status};
use crate::time::MINUTE;
use crate::{Time, word_enum};

/// No alert waits longer than this for a check, of a dependency or of the monitor itself.
const LONGEST_HOLD: Duration = Duration::from_secs(5 * 60);
/// Allowed for starting a check and recording it, beyond its timeout.
const SLACK: Duration = Duration::from_secs(2);

/// Everything outside a monitor's [`Watch`] that bears on its alerts.
#[derive(Debug, Clone, Copy)]
pub struct Setting<'a> {
    pub rules: &'a Rules,
    pub links: &'a [Link],
    /// Every channel that is switched on.
    pub channels: &'a HashMap<ChannelId, Audience>,
    /// Direct or not.
    pub dependencies: &'a [&'a Dependency],
    pub dependents: &'a Dependents,
    pub muted_until: Option<Time>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    pub channel: ChannelId,
    /// The channel hears only of an outage that outlasts the monitor's escalation delay.
    pub escalation: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Audience {
    pub style: Style,
    /// It takes nothing that [can wait](Event::can_wait).
    pub urgent_only: bool,
}

/// A monitor that another depends on.
#[derive(Debug, Clone)]
pub struct Dependency {
    pub watch: Watch,
    pub rules: Rules,
    pub links: Vec<Link>,
    pub is_muted: bool,
}

word_enum! {
    /// Why a channel is not being sent anything.
    pub enum Reason {
        NothingWrong = "nothing_wrong",
        AlreadyTold = "already_told",
        Acknowledged = "acknowledged",
        Muted = "muted",
        /// The monitor is pending, unknown or in maintenance, or Belfry doubts its own link.
        Unconfirmed = "unconfirmed",
        /// The channel is no longer one of the monitor's.
        Unlinked = "unlinked",
        EscalationNotDue = "escalation_not_due",
        /// A dependency's alert speaks for this monitor.
        DependencyDown = "dependency_down",
        /// A dependency may be the cause, and is being checked.
        AwaitingDependency = "awaiting_dependency",
        /// A dependency has recovered, and this monitor gets one more check to follow it.
        DependencyRecovered = "dependency_recovered",
    }
}

/// Not now, for this reason. With a time, ask again then; without, when something changes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Silence(pub Reason, pub Option<Time>);

pub(super) struct Question<'a> {
    pub watch: &'a Watch,
    pub setting: Setting<'a>,
    pub channel: ChannelId,
    pub audience: Audience,
    pub thread: Thread,
    pub now: Time,
}

impl Question<'_> {
    pub fn decide(&self) -> Result<Event, Silence> {
        let event = self.news()?;
        // Closing a page wakes nobody, and leaving it open would.
        let closes_a_page = event.closes() && self.audience.style == Style::Paging;
        match self.setting.muted_until {
            Some(until) if !closes_a_page => Err(Silence(Reason::Muted, Some(until))),
            _ => Ok(event),
        }
    }

    /// What is wrong, as far as this channel cares.
    pub fn standing(&self) -> Option<Standing> {
        self.watch.standing().filter(|_| self.watch.is_urgent() || !self.audience.urgent_only)
    }

    fn news(&self) -> Result<Event, Silence> {
        let told = self.thread.told;
        match self.watch.status {
            Some(Status::Up | Status::Degraded | Status::Down) => {}
            Some(Status::Paused) if told.is_some() && self.audience.style == Style::Paging => {
                return Ok(Event::Unwatched);
            }
            Some(Status::Paused) => return Err(Silence(Reason::NothingWrong, None)),
            _ if told.is_none() && self.standing().is_none() => {}
            _ => return Err(Silence(Reason::Unconfirmed, None)),
        }
        let Some(standing) = self.standing() else {
            return told.map(|_| Event::Up).ok_or(Silence(Reason::NothingWrong, None));
        };
        let link = link_to(self.channel, self.setting.links);
        let link = link.ok_or(Silence(Reason::Unlinked, None))?;
        let event = match (told, standing) {
            (Some(told), _) if told.standing == standing && !self.thread.was_off => {
                self.reminder(told)?
            }
            (Some(_), Standing::Degraded) => return Ok(Event::Degraded),
            (None, _) if link.escalation => self.escalation()?,
            (_, Standing::Down) => Event::Down,
            (_, Standing::Degraded) => Event::Degraded,
            (_, Standing::Flapping) => Event::Flapping,
        };
        self.defer_to_dependencies(standing, link).map(|()| event)
    }

    fn reminder(&self, told: Told) -> Result<Event, Silence> {
        let rules = self.setting.rules;
        if told.standing != Standing::Down || rules.resend_interval == 0 {
            return Err(Silence(Reason::AlreadyTold, None));
        }
        self.unacknowledged()?;
        let due = told.last_at + rules.interval() * rules.resend_interval;
        self.not_before(due, Reason::AlreadyTold).map(|()| Event::Reminder)
    }

    fn escalation(&self) -> Result<Event, Silence> {
        let minutes = self.setting.rules.escalation_minutes;
        if minutes == 0 || self.watch.status != Some(Status::Down) {
            return Err(Silence(Reason::EscalationNotDue, None));
        }
        self.unacknowledged()?;
        let due = self.watch.confirmed_at + MINUTE * minutes;
        self.not_before(due, Reason::EscalationNotDue).map(|()| Event::Escalation)
    }

    fn defer_to_dependencies(&self, standing: Standing, link: Link) -> Result<(), Silence> {
        let rules = self.setting.rules;
        let heard_here = self.setting.dependencies.iter().filter(|it| it.is_heard_on(link, rules));
        if heard_here.clone().any(|dependency| dependency.explains(standing)) {
            return Err(Silence(Reason::DependencyDown, None));
        }

        let next_check = (rules.interval() + rules.timeout() + SLACK).min(LONGEST_HOLD);
        let grace_ends = match self.thread.reason {
            Some(Reason::DependencyDown) => Some(self.now + next_check),
            Some(Reason::DependencyRecovered) => self.thread.until,
            _ => None,
        };
        self.not_before(grace_ends.unwrap_or(self.now), Reason::DependencyRecovered)?;

        let Some(failing_since) = self.watch.failing_since else { return Ok(()) };
        let latest = self.watch.confirmed_at + LONGEST_HOLD;
        let verdicts = heard_here.map(|dependency| match dependency.watch.status {
            Some(Status::Pending) => latest,
            Some(Status::Paused | Status::Maintenance) => self.now,
            _ => latest.min(failing_since + dependency.rules.timeout() + SLACK),
        });
        self.not_before(verdicts.max().unwrap_or(self.now), Reason::AwaitingDependency)
    }

    fn unacknowledged(&self) -> Result<(), Silence> {
        self.watch
            .acknowledged
            .as_ref()
            .map_or(Ok(()), |_| Err(Silence(Reason::Acknowledged, None)))
    }

    fn not_before(&self, due: Time, reason: Reason) -> Result<(), Silence> {
        if self.now < due { Err(Silence(reason, Some(due))) } else { Ok(()) }
    }
}

impl Dependency {
    /// Whether its alerts reach the channel of `link`, as surely and as soon as those of a dependent
    /// with these `rules` would.
    fn is_heard_on(&self, link: Link, rules: &Rules) -> bool {
        let was_told = self.watch.threads.get(&link.channel).is_some_and(|it| it.told.is_some());
        link_to(link.channel, &self.links).is_some_and(|own| {
            let escalates_too = link.escalation
                && (1..=rules.escalation_minutes).contains(&self.rules.escalation_minutes);
            was_told || (!self.is_muted && (!own.escalation || escalates_too))
        })
    }

    fn explains(&self, standing: Standing) -> bool {
        match self.watch.status {
            Some(Status::Down) => true,
            Some(Status::Degraded) if standing == Standing::Degraded => true,
            _ => standing == Standing::Flapping && self.watch.standing() == Some(standing),
        }
    }
}

fn link_to(channel: ChannelId, links: &[Link]) -> Option<Link> {
    links.iter().copied().find(|link| link.channel == channel)
}
