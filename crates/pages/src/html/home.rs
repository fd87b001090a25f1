//! The home page: the answer, then incidents and maintenance, then the components.

use std::cmp::Reverse;

use askama::Template;
use belfry_domain::time::DAY;
use belfry_domain::word::Word;
use itertools::Itertools;

use super::Frame;
use super::bars::{Bars, Chart, Shade};
use crate::snapshot::{Component, DAYS_SHOWN, Incident, Maintenance, Section, State};
use crate::verdict::Verdict;
use crate::{Document, Snapshot};

/// On a page with more components than this, sections where all is well start closed.
const MOST_UNFOLDED: usize = 60;
/// How far ahead maintenance is announced, and how far back incidents are recalled.
const HORIZON_DAYS: u32 = 14;
const MOST_RECALLED: usize = 5;

#[derive(Template)]
#[template(path = "home.html")]
struct Home<'a> {
    frame: Frame<'a>,
    snapshot: &'a Snapshot,
    verdict: Verdict,
    open: Vec<&'a Incident>,
    maintenance: Vec<&'a Maintenance>,
    groups: Vec<Group<'a>>,
    recent: Vec<&'a Incident>,
}

struct Group<'a> {
    section: &'a Section,
    is_unfolded: bool,
    /// Failures first.
    rows: Vec<Row<'a>>,
}

struct Row<'a> {
    component: &'a Component,
    bars: Option<Bars>,
    chart: Option<Chart>,
}

pub fn home(snapshot: &Snapshot, frame: Frame) -> String {
    let (now, horizon) = (snapshot.taken_at, DAY * HORIZON_DAYS);
    let open = snapshot.open_incidents().sorted_by_key(|it| Reverse((it.is_pinned, it.impact())));
    let recent =
        snapshot.incidents.iter().filter(|it| it.resolved_at.is_some_and(|at| at + horizon > now));
    let coming = snapshot.coming_maintenance().filter(|it| it.turn.start < now + horizon);
    let home = Home {
        groups: groups(snapshot, &frame),
        frame,
        snapshot,
        verdict: Verdict::of(snapshot),
        open: open.collect(),
        maintenance: coming.collect(),
        recent: recent.take(MOST_RECALLED).collect(),
    };
    home.to_string()
}

fn groups<'a>(snapshot: &'a Snapshot, frame: &Frame) -> Vec<Group<'a>> {
    let is_short = snapshot.components().count() <= MOST_UNFOLDED;
    let incidents = (snapshot.incidents.iter())
        .flat_map(|incident| incident.affected.iter().map(move |it| (it.component, incident)))
        .into_group_map();
    let row = |component: &'a Component| {
        let incidents = incidents.get(&component.id).map_or(&[][..], Vec::as_slice);
        Row {
            component,
            bars: Bars::new(component, incidents, snapshot.taken_at, frame),
            chart: Chart::new(&component.response_ms, frame),
        }
    };
    let group = |section: &'a Section| {
        let rank = |component: &&Component| Reverse(component.state.max(State::Maintenance));
        Group {
            section,
            is_unfolded: is_short || section.state() != State::Operational,
            rows: section.components.iter().sorted_by_key(rank).map(row).collect(),
        }
    };
    snapshot.sections.iter().filter(|it| !it.components.is_empty()).map(group).collect()
}

impl Group<'_> {
    fn ends_with_bars(&self) -> bool {
        self.rows.last().is_some_and(|row| row.bars.is_some())
    }
}

impl Home<'_> {
    /// How much still works, when something does and something does not.
    fn tally(&self) -> Option<String> {
        let all = self.snapshot.components().count();
        let well = self.snapshot.components().filter(|it| it.state == State::Operational).count();
        (1..all)
            .contains(&well)
            .then(|| self.frame.words.with("tally", [("well", well), ("all", all)]))
    }

    fn shows_uptime(&self) -> bool {
        self.snapshot.components().any(|component| component.uptime.is_some())
    }

    fn over_days(&self, key: &str) -> String {
        self.frame.words.with(key, [("days", DAYS_SHOWN)])
    }

    fn nothing_recent(&self) -> String {
        self.frame.words.with("nothing-recent", [("days", HORIZON_DAYS)])
    }

    fn legend(&self) -> Vec<(Shade, String)> {
        Shade::ALL.iter().map(|it| (*it, self.frame.words.get(&format!("shade-{it}")))).collect()
    }
}
