//! The parts that sentences are filled with: lists of names, places, times and figures.

use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::time::DAY;

use super::catalogue::{Catalogue, say};
use crate::facts::{Continent, Extent, PublicFacts, Scope};

/// More cities than this say no more than "parts of Europe" does.
const CITIES: usize = 3;

pub struct Phrases {
    text: &'static Catalogue,
    now: Time,
}

impl Phrases {
    pub fn of(facts: &PublicFacts) -> Self {
        Self { text: Catalogue::of(facts.language), now: facts.now }
    }

    pub fn names(&self, names: &[&str]) -> String {
        self.names_within(names, 5, 300)
    }

    pub(super) fn names_in_title(&self, names: &[&str]) -> String {
        self.names_within(names, 3, 110)
    }

    /// A name is never cut: those that do not fit in `items` and `letters` are counted.
    fn names_within(&self, names: &[&str], items: usize, letters: usize) -> String {
        let most = if names.len() > items { items - 1 } else { items };
        let lengths = names.iter().take(most).scan(0, |length, name| {
            *length += name.chars().count();
            Some(*length)
        });
        let shown = lengths.take_while(|&length| length <= letters).count();
        let rest = (shown == 0 || shown < names.len()).then(|| {
            let id = if shown == 0 { "services" } else { "other-services" };
            say!(self.text, id, count = names.len() - shown)
        });
        self.list(names[..shown].iter().map(|&name| name.to_owned()).chain(rest).collect())
    }

    fn list(&self, mut items: Vec<String>) -> String {
        let last = items.pop().unwrap_or_default();
        if items.is_empty() {
            return last;
        }
        say!(self.text, "list", first = items.join(&say!(self.text, "list-gap")), last = last)
    }

    /// `preposition` is `in` or `from`. Empty when the scope is not known.
    pub fn place(&self, preposition: &str, scope: Option<&Scope>) -> String {
        self.place_with(preposition, scope, CITIES)
    }

    pub(super) fn place_in_title(&self, scope: Option<&Scope>) -> String {
        self.place_with("in", scope, 0)
    }

    fn place_with(&self, preposition: &str, scope: Option<&Scope>, cities: usize) -> String {
        let Some(scope) = scope else { return String::new() };
        let areas = match scope.extent {
            Extent::Everywhere => return say!(self.text, "everywhere"),
            _ if scope.failing.is_empty() && scope.labels.is_empty() => {
                return say!(self.text, "somewhere");
            }
            _ => scope.failing_continents().into_iter().map(|it| self.area(scope, it, cities)),
        };
        let labels = scope.labels.iter().map(|it| say!(self.text, "area-label", label = &**it));
        let areas = self.list(areas.chain(labels).collect());
        say!(self.text, &format!("{preposition}-areas"), areas = areas)
    }

    fn area(&self, scope: &Scope, within: Continent, most_cities: usize) -> String {
        let continent = self.text.name(within);
        if !scope.partly.contains(&within) {
            return say!(self.text, "area-whole", continent = continent);
        }
        let cities = scope.failing.iter().filter(|place| place.continent() == within);
        let cities: Vec<_> = cities.map(|&place| self.text.name(place)).collect();
        let part = say!(self.text, "area-part", continent = continent);
        if cities.len() > most_cities {
            return part;
        }
        say!(self.text, "area-cities", area = part, cities = self.list(cities))
    }

    pub fn time(&self, at: Time) -> String {
        let written = |format| at.timestamp().strftime(format).to_string();
        let id = if at.floor(DAY) == self.now.floor(DAY) { "time" } else { "time-on-date" };
        say!(self.text, id, time = written("%H:%M"), date = written("%Y-%m-%d"))
    }

    /// Seconds up to a minute; then to the nearest minute; from a day on, to the hour.
    pub fn duration(&self, span: Duration) -> String {
        let minutes = (span.as_secs() + 30) / 60;
        let parts = match (span.as_secs(), minutes / 60) {
            (seconds @ ..60, _) => return say!(self.text, "seconds", count = seconds.max(1)),
            (_, hours @ ..24) => [("hours", hours), ("minutes", minutes % 60)],
            (_, hours) => [("days", hours / 24), ("hours", hours % 24)],
        };
        let parts = parts.into_iter().filter(|&(_, count)| count > 0);
        let parts = parts.map(|(unit, count)| say!(self.text, unit, count = count));
        let amount = parts.collect::<Vec<_>>().join(&say!(self.text, "space"));
        say!(self.text, "about", amount = amount)
    }

    /// How slowly a component answers, given its latency and its typical one.
    pub fn slowness(&self, slowness: Option<(f64, Option<f64>)>) -> String {
        match slowness {
            None => say!(self.text, "slowly"),
            Some((latency, None)) => say!(self.text, "slowly-at", latency = self.latency(latency)),
            Some((latency, Some(typical))) => say!(
                self.text,
                if latency < typical * 2.0 { "slower" } else { "times-slower" },
                times = (latency / typical).round(),
                latency = self.latency(latency),
                typical = self.latency(typical),
            ),
        }
    }

    fn latency(&self, milliseconds: f64) -> String {
        if milliseconds < 1000.0 {
            return say!(self.text, "latency-ms", amount = milliseconds);
        }
        let seconds = ((milliseconds / 100.0).round() / 10.0).to_string();
        let amount = seconds.replace('.', &say!(self.text, "decimal-mark"));
        say!(self.text, "latency-s", amount = amount)
    }
}
