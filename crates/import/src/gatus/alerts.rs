//! Which channels an endpoint alerts. A provider becomes one channel, and one more for each way in
//! which a group or an endpoint overrides it.

use serde_json::json;

use super::channels;
use crate::Document;
use crate::fields::Fields;
use crate::item::{Fate, Item};

const DEFAULT_THRESHOLD: u64 = 3;

pub struct Alerting {
    providers: Fields,
    /// Each provider's name and settings, with the name of the channel that they became.
    made: Vec<(String, Fields, String)>,
}

impl Alerting {
    pub fn new(providers: Fields) -> Self {
        Self { providers, made: Vec::new() }
    }

    /// Takes the endpoint's alerts, and returns the retries that the most eager one allows.
    pub fn link(
        &mut self,
        monitor: &mut Item,
        endpoint: &mut Fields,
        group: Option<&str>,
        document: &mut Document,
    ) -> u64 {
        let mut thresholds = Vec::new();
        for mut own in endpoint.parts("alerts") {
            let kind = own.text("type").unwrap_or_default();
            let Some(provider) = self.providers.0.get(&kind) else {
                let reason = format!("it names the provider `{kind}`, which `alerting` lacks");
                monitor.note(Fate::Changed, reason);
                continue;
            };
            let mut settings = Fields::of(provider.clone());
            let mut alert = settings.part("default-alert");
            alert.0.extend(own.0);
            if alert.flag("enabled") == Some(false) {
                continue;
            }
            let threshold = alert.number("failure-threshold").filter(|it| *it > 0);
            thresholds.push(threshold.unwrap_or(DEFAULT_THRESHOLD));
            if let Some(pause) = super::seconds(&mut alert, "minimum-reminder-interval") {
                let interval = super::seconds(&mut endpoint.clone(), "interval").unwrap_or(60);
                monitor.set("resend_interval", pause.div_ceil(interval).min(100_000));
            }

            let mut name = kind.clone();
            let of_group = |mut it: Fields| (it.text("group").as_deref() == group).then_some(it);
            let of_group = settings.parts("overrides").into_iter().find_map(of_group);
            let of_endpoint = Some(alert.part("provider-override")).filter(|it| !it.0.is_empty());
            // Belfry always tells of a recovery, after one check that passes.
            alert.flag("send-on-resolved");
            alert.0.retain(|key, value| key != "success-threshold" || *value != 1);
            monitor.note_rest(Fate::Changed, &alert);
            for (changes, owner) in [(of_group, group), (of_endpoint, Some(&monitor.name))] {
                let Some(changes) = changes else { continue };
                settings.0.extend(changes.0);
                name = format!("{kind} ({})", owner.unwrap_or_default());
            }
            monitor.push("notifications", json!(self.channel(name, kind, settings, document)));
        }
        if thresholds.iter().any(|it| *it != thresholds[0]) {
            monitor.note(Fate::Changed, "all its channels are alerted at the lowest threshold");
        }
        thresholds.into_iter().min().map_or(0, |threshold| threshold - 1)
    }

    /// Adds the providers that no endpoint alerts.
    pub fn add_unused(mut self, document: &mut Document) {
        for (kind, settings) in std::mem::take(&mut self.providers.0) {
            if !self.made.iter().any(|(made, ..)| *made == kind) {
                let mut settings = Fields::of(settings);
                settings.ignore(&["default-alert", "overrides"]);
                self.channel(kind.clone(), kind, settings, document);
            }
        }
    }

    fn channel(
        &mut self,
        name: String,
        kind: String,
        settings: Fields,
        to: &mut Document,
    ) -> String {
        if let Some((.., name)) = self.made.iter().find(|it| it.0 == kind && it.1 == settings) {
            return name.clone();
        }
        let name = to.add(channels::channel(name, &kind, settings.clone()));
        self.made.push((kind, settings, name.clone()));
        name
    }
}
