//! The page's own words in each language, from the catalogues in `locales`.

use std::sync::LazyLock;
use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::incident::{Language, Stage};
use belfry_domain::maintenance::Turn;
use belfry_domain::word::Word;
use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use itertools::Itertools;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::Month;
use crate::snapshot::{Affected, Component, Section, State, Update};

pub struct Words(FluentBundle<FluentResource>);

fn catalogue(language: Language) -> &'static str {
    match language {
        Language::English => include_str!("../locales/en.ftl"),
        Language::German => include_str!("../locales/de.ftl"),
        Language::French => include_str!("../locales/fr.ftl"),
        Language::Spanish => include_str!("../locales/es.ftl"),
        Language::Japanese => include_str!("../locales/ja.ftl"),
    }
}

impl Words {
    pub fn of(language: Language) -> &'static Self {
        static ALL: LazyLock<Vec<Words>> =
            LazyLock::new(|| Language::ALL.iter().copied().map(Words::load).collect());
        &ALL[language as usize]
    }

    fn load(language: Language) -> Self {
        let locale = language.as_str().parse().expect("a language's word is its tag");
        let resource = FluentResource::try_new(catalogue(language).into());
        let mut bundle = FluentBundle::new_concurrent(vec![locale]);
        bundle.add_resource(resource.expect("the catalogue parses")).expect("its keys are unique");
        bundle.set_use_isolating(false);
        Self(bundle)
    }

    pub fn get(&self, key: &str) -> String {
        self.with::<&str, 0>(key, [])
    }

    pub fn with<'a, T: Into<FluentValue<'a>>, const N: usize>(
        &self,
        key: &str,
        values: [(&'a str, T); N],
    ) -> String {
        let pattern = self.0.get_message(key).and_then(|message| message.value());
        let pattern = pattern.unwrap_or_else(|| panic!("the catalogue lacks {key}"));
        let values = FluentArgs::from_iter(values);
        self.0.format_pattern(pattern, Some(&values), &mut Vec::new()).into_owned()
    }

    pub fn state(&self, state: State) -> String {
        self.get(&format!("state-{state}"))
    }

    pub fn stage(&self, stage: Stage) -> String {
        self.get(&format!("stage-{stage}"))
    }

    pub fn section(&self, section: &Section) -> String {
        if section.name.is_empty() { self.get("services") } else { section.name.clone() }
    }

    pub fn uptime(&self, component: &Component) -> Option<String> {
        let percent = self.percent(component.uptime.as_ref()?.percent?);
        Some(self.with("uptime", [("percent", percent)]))
    }

    /// An update's stage and time, and whether it is automatic.
    pub fn byline(&self, update: &Update) -> String {
        let mark = update.is_automatic.then(|| self.get("automatic"));
        [self.stage(update.stage), self.moment(update.at)].into_iter().chain(mark).join(" · ")
    }

    pub fn turn(&self, turn: Turn) -> String {
        let times = [turn.start].into_iter().chain(turn.known_end()).map(|at| self.moment(at));
        format!("{} · {}", self.state(State::Maintenance), times.format(" – "))
    }

    /// One or two names, or else how many there are.
    pub fn names(&self, names: &[&str]) -> String {
        match *names {
            [only] => only.to_owned(),
            [first, second] => self.with("two-names", [("first", first), ("second", second)]),
            _ => self.with("many-names", [("count", names.len())]),
        }
    }

    /// "Affects: …", or nothing when no component is named.
    pub fn affected(&self, affected: &[Affected]) -> Option<String> {
        const MOST_NAMED: usize = 8;

        let names = affected.iter().map(|it| it.name.as_str()).collect_vec();
        let names = match names.len() {
            0 => return None,
            1..=MOST_NAMED => names.join(&self.get("list-separator")),
            _ => self.names(&names),
        };
        Some(self.with("affects", [("names", names)]))
    }

    pub fn month(&self, month: Month) -> String {
        self.dated("month", month.first_day().into())
    }

    pub fn day(&self, time: Time) -> String {
        self.dated("day", TimeZone::UTC.to_datetime(time.timestamp()))
    }

    /// The day and the minute, in UTC.
    pub fn moment(&self, time: Time) -> String {
        let clock = time.timestamp().strftime("%H:%M").to_string();
        self.with("moment", [("day", self.day(time)), ("clock", clock)])
    }

    fn dated(&self, key: &str, date: DateTime) -> String {
        let month = self.get("months").split(' ').nth(date.month() as usize - 1).map(str::to_owned);
        let (day, year) = (date.day().to_string(), date.year().to_string());
        self.with(key, [("day", day), ("month", month.unwrap_or_default()), ("year", year)])
    }

    /// In its two largest units, and never less than a second.
    pub fn span(&self, span: Duration) -> String {
        let seconds = span.as_secs().max(1);
        let parts = match seconds {
            0..60 => [("seconds", seconds), ("seconds", 0)],
            60..3600 => [("minutes", seconds / 60), ("seconds", 0)],
            3600..86_400 => [("hours", seconds / 3600), ("minutes", seconds / 60 % 60)],
            _ => [("days", seconds / 86_400), ("hours", seconds / 3600 % 24)],
        };
        let parts = parts.into_iter().filter(|(_, count)| *count > 0);
        parts.map(|(unit, count)| self.with(unit, [("count", count)])).join(" ")
    }

    /// Rounded down, so that only a perfect record reads 100%.
    pub fn percent(&self, percent: f64) -> String {
        // The nudge keeps 99.99, which a float holds as 99.98999…, from losing a hundredth.
        let number = match ((percent * 100.0 + 1e-9) as u32).min(9999) {
            _ if percent >= 100.0 => "100".to_owned(),
            hundredths => {
                format!("{}{}{:02}", hundredths / 100, self.get("decimal-mark"), hundredths % 100)
            }
        };
        self.with("percent", [("number", number)])
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    /// Each message's key, with the variables that it uses.
    fn shape(language: Language) -> BTreeMap<&'static str, BTreeSet<&'static str>> {
        let mut shape = BTreeMap::<_, BTreeSet<_>>::new();
        let mut key = "";
        for line in catalogue(language).lines().filter(|line| !line.starts_with('#')) {
            if line.starts_with(char::is_alphabetic) {
                key = line.split_once(" =").unwrap().0;
            }
            let variables = line.split('$').skip(1).flat_map(|rest| rest.split(' ').next());
            shape.entry(key).or_default().extend(variables);
        }
        shape
    }

    #[test]
    fn every_language_has_the_same_messages_with_the_same_variables() {
        for &language in Language::ALL {
            assert_eq!(shape(language), shape(Language::English), "{language}");
            assert_eq!(Words::of(language).get("months").split(' ').count(), 12);
        }
    }

    #[test]
    fn a_percentage_is_never_rounded_up() {
        let shown = [100.0, 99.999_999_999_999, 99.99, 99.989, 5.0];
        let shown = shown.map(|percent| Words::of(Language::English).percent(percent));
        assert_eq!(shown, ["100%", "99.99%", "99.99%", "99.98%", "5.00%"]);
    }
}
