//! The built-in writer: public facts in, a title and at most four sentences out. It chooses
//! sentences and fills them in; the sentences themselves are in the catalogue.

mod catalogue;
mod phrases;
mod signature;

use belfry_domain::Cause;
use belfry_domain::word::Word;
use serde::{Deserialize, Serialize};

pub(crate) use self::catalogue::Catalogue;
use self::catalogue::say;
pub(crate) use self::phrases::Phrases;
pub use self::signature::{is_signed, sign};
use crate::facts::{Group, PublicFacts, Step, Trouble};

/// In characters: the shortest limit among the platforms.
pub const TITLE_LIMIT: usize = 200;
const SENTENCES: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub title: String,
    /// Plain text, not yet signed.
    pub message: String,
}

pub fn write(facts: &PublicFacts) -> Report {
    let writer = Writer { facts, phrases: Phrases::of(facts), text: Catalogue::of(facts.language) };
    Report { title: writer.title(), message: writer.message() }
}

struct Writer<'a> {
    facts: &'a PublicFacts,
    phrases: Phrases,
    text: &'static Catalogue,
}

impl Writer<'_> {
    fn title(&self) -> String {
        let PublicFacts { recovered, unobserved, .. } = self.facts;
        let (names, state, place) = match self.facts.groups(1).first() {
            Some(all) => (all.names(), symptom_id(all), self.phrases.place_in_title(all.scope())),
            None if recovered.is_empty() => (borrowed(unobserved), "unobserved", String::new()),
            None => (borrowed(recovered), "recovered", String::new()),
        };
        let names = self.phrases.names_in_title(&names);
        let state = say!(self.text, &format!("title-{state}"));
        let title =
            |place: &str| say!(self.text, "title", names = &*names, state = &*state, place = place);
        Some(title(&place))
            .filter(|title| title.chars().count() <= TITLE_LIMIT)
            .unwrap_or_else(|| title(""))
    }

    fn message(&self) -> String {
        let facts = self.facts;
        let recovered = self.about("recovered", &borrowed(&facts.recovered));
        let unobserved = self.about("unobserved", &borrowed(&facts.unobserved));
        let mut sentences: Vec<String> = self.trend().into_iter().chain(recovered).collect();

        let groups = facts.groups(SENTENCES - sentences.len() - unobserved.iter().len());
        sentences.extend(groups.iter().map(|group| self.trouble(group)));
        let remarks = self.remarks(&groups).into_iter().flatten();
        let room = SENTENCES - sentences.len() - unobserved.iter().len();
        sentences.extend(remarks.take(room).chain(unobserved));
        sentences.join(&say!(self.text, "space"))
    }

    /// Which way the incident is going.
    fn trend(&self) -> Option<String> {
        let facts = self.facts;
        let failing = facts.groups(1).pop()?.names();
        match (facts.step, facts.duration) {
            (Step::Worsened, _) => Some(say!(self.text, "worsened")),
            (Step::Reopened, _) => Some(say!(self.text, "reopened")),
            (Step::Changed, _) if facts.recovered.is_empty() && facts.unobserved.is_empty() => {
                Some(say!(self.text, "changed"))
            }
            (Step::Ongoing, None) => Some(say!(self.text, "ongoing")),
            (Step::Ongoing, Some(duration)) => {
                Some(say!(self.text, "ongoing-for", duration = self.phrases.duration(duration)))
            }
            (Step::Monitoring, _) => self.about("recovering", &failing),
            (Step::Opened | Step::Changed | Step::Resolved, _) => None,
        }
    }

    fn about(&self, id: &str, names: &[&str]) -> Option<String> {
        let count = Some(names.len()).filter(|&count| count > 0)?;
        Some(say!(self.text, id, names = self.phrases.names(names), count = count))
    }

    fn trouble(&self, group: &Group) -> String {
        let names = self.phrases.names(&group.names());
        let since = group.since().map(|at| say!(self.text, "since", time = self.phrases.time(at)));
        let status = group.status().map(|code| say!(self.text, "status", code = code));
        let sentence = say!(
            self.text,
            symptom_id(group),
            names = &*names,
            count = group.members.len(),
            start = if since.is_some() { "known" } else { "unknown" },
            since = since.unwrap_or_default(),
            status = status.unwrap_or_default(),
            place = self.phrases.place("in", group.scope()),
            origin = self.phrases.place("from", group.scope()),
            slowly = self.phrases.slowness(group.slowness()),
        );
        // A name keeps its own spelling, even at the start of a sentence.
        if sentence.starts_with(&names) { sentence } else { capitalized(&sentence) }
    }

    /// Worth saying if there is room, the most useful first.
    fn remarks(&self, groups: &[Group]) -> [Option<String>; 4] {
        let facts = self.facts;
        let whole = facts.groups(1).pop();
        let over = whole.is_none() && facts.unobserved.is_empty();
        let elsewhere = whole.is_some_and(|all| all.healthy_elsewhere());
        let succeeds = !groups.is_empty() && facts.failing.iter().all(Trouble::still_succeeds);
        let lasted = facts.duration.filter(|_| over).map(|span| self.phrases.duration(span));
        let closing = match facts.step {
            Step::Monitoring if over => Some("held-open"),
            Step::Resolved if over => Some("resolved"),
            _ => None,
        };
        [
            elsewhere.then(|| say!(self.text, "unaffected-elsewhere")),
            succeeds.then(|| say!(self.text, "still-succeeds")),
            lasted.map(|duration| say!(self.text, "lasted", duration = duration)),
            closing.map(|id| say!(self.text, id)),
        ]
    }
}

fn symptom_id(group: &Group) -> &'static str {
    group.symptom().map(Cause::as_str).unwrap_or(match group.degraded() {
        Some(false) => "down",
        Some(true) => "degraded",
        None => "mixed",
    })
}

fn borrowed(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

fn capitalized(sentence: &str) -> String {
    let mut letters = sentence.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
