//! Bringing every channel up to date on one monitor. Reviewing again at once sends nothing.

use std::collections::BTreeSet;

use super::decide::{Question, Silence};
use super::watch::{Thread, Told, Watch};
use super::wording::readable;
use super::{About, Alert, Event, Reason, Setting, Subject};
use crate::Time;
use crate::check::Expiring;
use crate::id::ChannelId;
use crate::jump::Jump;
use crate::status::days_left;

#[derive(Debug, Default)]
pub struct Review {
    pub alerts: Vec<(ChannelId, Alert)>,
    /// When to review again, even if nothing changes.
    pub next_at: Option<Time>,
}

impl Review {
    fn again_at(&mut self, time: Option<Time>) {
        self.next_at = self.next_at.into_iter().chain(time).min();
    }
}

impl Watch {
    /// The alerts that are due, which this watch from now on takes to have been sent.
    pub fn review(&mut self, setting: Setting<'_>, now: Time) -> Review {
        let mut review = Review::default();
        let Some(subject) = self.subject.clone() else { return review };
        self.wait_from(now);

        let linked = setting.links.iter().map(|link| link.channel);
        for channel in linked.chain(self.threads.keys().copied()).collect::<BTreeSet<_>>() {
            let thread = self.threads.remove(&channel).unwrap_or_default();
            let Some(&audience) = setting.channels.get(&channel) else {
                // A channel that is only switched off still has a page to close when it is back.
                if thread.told.is_some() && setting.links.iter().any(|it| it.channel == channel) {
                    self.threads.insert(channel, Thread { was_off: true, until: None, ..thread });
                }
                continue;
            };
            let mut question = Question { watch: self, setting, channel, audience, thread, now };
            let Silence(reason, until) = loop {
                match question.decide() {
                    Ok(event) => review.alerts.push((channel, question.tell(event, &subject))),
                    Err(silence) => break silence,
                }
            };
            if reason != Reason::NothingWrong {
                let thread = Thread { reason: Some(reason), until, ..question.thread };
                self.threads.insert(channel, thread);
                review.again_at(until);
            }
        }
        match setting.muted_until {
            Some(until) => review.again_at(self.expiring.as_ref().map(|_| until)),
            None => review.alerts.extend(self.warn_of_expiry(subject, setting, now)),
        }
        review
    }

    /// After the clock is set back, no wait may count from a time that is yet to come.
    fn wait_from(&mut self, now: Time) {
        let told = self.threads.values_mut().filter_map(|thread| thread.told.as_mut());
        let starts = [&mut self.confirmed_at].into_iter().chain(&mut self.failing_since);
        for start in starts.chain(told.map(|told| &mut told.last_at)) {
            *start = Jump::between(*start, now).map_or(*start, |_| now.min(*start));
        }
    }

    fn warn_of_expiry(
        &mut self,
        subject: Subject,
        setting: Setting,
        now: Time,
    ) -> Vec<(ChannelId, Alert)> {
        let Some(certificate) = self.expiring.take() else { return Vec::new() };
        let expires_at = certificate.expires_at;
        let (event, what) = match certificate.kind {
            Expiring::Certificate => (Event::CertExpiring, "certificate for"),
            Expiring::Domain => (Event::DomainExpiring, "registration of"),
        };
        let key = format!("{}-{}-{}", certificate.kind, subject.id, expires_at.millis());
        let mut alert = Alert::new(event, key, About::Monitor(subject), now);
        alert.expires_in_days = Some(days_left(&certificate, now));
        alert.finding.message = format!(
            "The {what} {}, from {}, is valid until {}.",
            certificate.subject,
            certificate.issuer,
            readable(expires_at)
        );
        let listens = |channel| setting.channels.get(channel).is_some_and(|it| !it.urgent_only);
        let links = setting.links.iter().filter(|link| !link.escalation && listens(&link.channel));
        links.map(|link| (link.channel, alert.clone())).collect()
    }
}

impl Question<'_> {
    /// Makes the alert, and notes in the thread that the channel has it.
    fn tell(&mut self, event: Event, subject: &Subject) -> Alert {
        let (watch, now) = (self.watch, self.now);
        let before = self.thread.told;
        let first_at = before.map_or(now, |told| told.first_at);
        let told = self.standing().map(|standing| Told { standing, first_at, last_at: now });
        self.thread = Thread { told, ..Thread::default() };

        let key = format!("monitor-{}-{}", subject.id, first_at.millis());
        let mut alert = Alert::new(event, key, About::Monitor(subject.clone()), now);
        alert.finding = watch.finding.clone();
        alert.seconds = match event {
            Event::Up => watch.last_outage_seconds,
            Event::Reminder | Event::Escalation => watch.since().map(|it| now.since(it).as_secs()),
            _ => None,
        };
        if !event.closes() {
            alert.dependents = self.setting.dependents.clone();
        }
        alert
    }
}
