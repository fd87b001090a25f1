//! Bringing every channel up to date on one monitor. Reviewing again at once sends nothing.

use std::collections::BTreeSet;

use super::decide::{Question, Silence};
use super::watch::{Thread, Told, Watch};
use super::{About, Alert, Event, Reason, Setting, Subject};
use crate::Time;
use crate::id::ChannelId;
use crate::monitor::Status;
use crate::time::DAY;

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
        review.again_at(self.settle(setting.rules, now));

        let linked = setting.links.iter().map(|link| link.channel);
        for channel in linked.chain(self.threads.keys().copied()).collect::<BTreeSet<_>>() {
            let thread = self.threads.remove(&channel).unwrap_or_default();
            let Some(&audience) = setting.channels.get(&channel) else { continue };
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
        self.warn_of_expiry(&subject, setting, now, &mut review);
        review
    }

    fn warn_of_expiry(&mut self, subject: &Subject, setting: Setting, now: Time, to: &mut Review) {
        let Some(due) = self.expiry.due_at(setting.rules, now) else { return };
        let due = due.max(setting.muted_until.unwrap_or(due));
        if now < due {
            return to.again_at(Some(due));
        }
        let listens = |channel| setting.channels.get(channel).is_some_and(|it| !it.urgent_only);
        let links = setting.links.iter().filter(|link| !link.escalation && listens(&link.channel));
        let links: Vec<_> = links.collect();
        let certificate = self.expiry.certificate.as_ref();
        let is_heard = !links.is_empty() && self.status != Some(Status::Paused);
        let Some(certificate) = certificate.filter(|_| is_heard) else { return };

        let expires_at = certificate.expires_at;
        let key = format!("certificate-{}-{}", subject.id, expires_at.millis());
        let mut alert = Alert::new(Event::CertExpiring, key, About::Monitor(subject.clone()), now);
        alert.finding.message =
            format!("The certificate for {} expires at {expires_at}.", certificate.subject);
        alert.expires_in_days = Some(expires_at.since(now).as_secs() / DAY.as_secs());
        to.alerts.extend(links.iter().map(|link| (link.channel, alert.clone())));
        self.expiry.note_warning(setting.rules, now);
        to.again_at(self.expiry.due_at(setting.rules, now));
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
            Event::Up => watch.last_spell_seconds,
            Event::Reminder | Event::Escalation => watch.since().map(|it| now.since(it).as_secs()),
            _ => None,
        };
        if !event.closes() {
            alert.dependents = self.setting.dependents.clone();
        }
        alert
    }
}
