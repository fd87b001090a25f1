//! Charts, as SVG that stretches to its box. Their words are HTML, so that they do not stretch.

use std::fmt::Write;
use std::ops::Range;
use std::time::Duration;

use askama::Template;
use askama::filters::{HtmlSafe, Safe};
use belfry_domain::Time;
use belfry_domain::check::Timing;
use belfry_domain::word::Word;
use belfry_ops::dashboard::Slot;
use belfry_ops::health::{Heartbeat, Latency, UptimeDay};
use itertools::Itertools;

use super::show::{Count, Figure, Markup, Moment};

const PHASES: [(&str, &str); 5] = [
    ("dns", "DNS"),
    ("connect", "Connect"),
    ("tls", "TLS"),
    ("ttfb", "First byte"),
    ("transfer", "Transfer"),
];

/// A bar's height tells its state as its colour does.
fn height(slot: Slot) -> u8 {
    match slot {
        Slot::Down => 20,
        Slot::Degraded => 16,
        Slot::Up => 12,
        Slot::Maintenance => 8,
        Slot::NoData => 3,
    }
}

/// A row's small bars, with one path for each state.
pub fn strip(slots: &[Slot]) -> Markup {
    let mut svg =
        format!(r#"<svg class="strip" viewBox="0 0 {} 20" aria-hidden="true">"#, slots.len() * 4);
    for state in Slot::ALL.iter().filter(|state| slots.contains(state)) {
        let (tall, places) = (height(*state), slots.iter().positions(|slot| slot == state));
        let bars =
            places.format_with("", |place, f| f(&format_args!("M{} 20v-{tall}", place * 4 + 2)));
        write!(svg, r#"<path class="{state}" d="{bars}"/>"#).expect("a string takes any text");
    }
    Safe(svg + "</svg>")
}

/// A row's response times, up to `top`. A time without an answer breaks the line and is marked.
pub fn line(times: &[(Time, Option<u32>)], span: Range<Time>, top: u32) -> Markup {
    let whole = span.end.since(span.start).as_secs_f64().max(1.0);
    let (mut answered, mut failed, mut pen) = (String::new(), String::new(), 'M');
    for (at, millis) in times {
        let across = 240.0 - 240.0 * span.end.since(*at).as_secs_f64() / whole;
        match millis.map(|millis| 32.0 - 32.0 * f64::from(millis) / f64::from(top.max(1))) {
            Some(down) => answered += &format!("{pen}{across:.0} {down:.1}h0"),
            None => failed += &format!("M{across:.0} 32v-5"),
        }
        pen = if millis.is_some() { 'L' } else { 'M' };
    }
    Safe(format!(
        r#"<svg class="line" viewBox="0 0 240 32" aria-hidden="true"><path class="grid" d="M0 32h240"/><path d="{answered}"/><path class="failed" d="{failed}"/></svg>"#
    ))
}

#[derive(Template)]
#[template(path = "web/days.html")]
pub struct Days<'a>(pub &'a [UptimeDay]);

impl HtmlSafe for Days<'_> {}

impl Days<'_> {
    /// Each day's state, its height, and its account in words.
    fn bars(&self) -> impl Iterator<Item = (Slot, u8, String)> {
        self.0.iter().map(|UptimeDay { day, shares, .. }| {
            let spans = [shares.down_seconds, shares.degraded_seconds, shares.maintenance_seconds];
            let spans =
                Slot::ALL.iter().zip(spans).filter(|(_, seconds)| *seconds > 0).collect_vec();
            let plain = if shares.uptime_pct.is_some() { Slot::Up } else { Slot::NoData };
            let slot = spans.first().map_or(plain, |(slot, _)| **slot);
            let uptime =
                shares.uptime_pct.map_or("No data".into(), |it| format!("{} up", it.figure()));
            let spans =
                spans.iter().map(|(slot, seconds)| format!("\n{} {slot}", seconds.figure()));
            (slot, height(slot), format!("{day}\n{uptime}{}", spans.format("")))
        })
    }
}

/// Response times as columns, each stacked by phase.
#[derive(Template)]
#[template(path = "web/latency.html")]
pub struct Columns {
    columns: Vec<Column>,
    /// How many places the axis has.
    width: u64,
    from: Time,
    /// Milliseconds at the top.
    top: u32,
}

impl HtmlSafe for Columns {}

struct Column {
    place: u64,
    at: Time,
    timing: Option<Timing>,
    p95_ms: Option<u32>,
    /// How its checks went, in words.
    note: String,
    has_failed: bool,
}

impl Columns {
    /// The newest of `width` places holds the first of `checks`.
    pub fn of_checks(checks: &[Heartbeat], width: u64, now: Time) -> Self {
        let is_mixed = !checks.iter().map(|check| &check.location).all_equal();
        let note = |check: &Heartbeat| {
            let cause = check.cause.map(|cause| super::show::label(cause.as_str()));
            cause.into_iter().chain(is_mixed.then(|| format!("From {}", check.location))).join("\n")
        };
        let columns = checks.iter().zip((0..width).rev()).map(|(check, place)| Column {
            place,
            at: check.checked_at,
            timing: check.response_time_ms.map(|_| check.timing),
            p95_ms: None,
            note: note(check),
            has_failed: check.cause.is_some_and(|cause| cause != belfry_domain::Cause::Slow),
        });
        Self::new(columns.collect(), width, checks.last().map_or(now, |check| check.checked_at))
    }

    pub fn of_periods(latency: &Latency, period: Duration, now: Time) -> Self {
        let from = latency.overall.since;
        let place = |time: Time| time.since(from).as_secs() / period.as_secs();
        let columns = latency.series.iter().map(|it| Column {
            place: place(it.since),
            at: it.since,
            timing: it.avg_timing,
            p95_ms: it.p95_ms,
            note: format!("{} of {} answered", it.answered.grouped(), it.checks.of("check")),
            has_failed: it.answered < it.checks,
        });
        Self::new(columns.collect(), place(now) + 1, from)
    }

    fn new(columns: Vec<Column>, width: u64, from: Time) -> Self {
        let heights = columns.iter().flat_map(|it| [it.timing.map(Timing::total), it.p95_ms]);
        let highest = heights.flatten().max().unwrap_or(0);
        let round = (0..9).flat_map(|power| [2, 4, 6, 10].map(|step| step * 10_u32.pow(power)));
        Self {
            columns,
            width,
            from,
            top: round.filter(|top| *top >= highest).min().unwrap_or(highest),
        }
    }

    /// Each phase's class, its label, and the path of its pieces of every column.
    fn layers(&self) -> impl Iterator<Item = (&'static str, &'static str, String)> {
        PHASES.into_iter().enumerate().map(|(index, (class, label))| {
            let pieces = self.columns.iter().filter_map(|column| {
                let phases = column.timing?.phases();
                let foot = self.top.saturating_sub(phases[..index].iter().sum());
                (phases[index] > 0)
                    .then(|| format!("M{}.5 {foot}v-{}", column.place, phases[index]))
            });
            (class, label, pieces.collect())
        })
    }

    fn p95(&self) -> String {
        let marks = self.columns.iter().filter_map(|it| Some((it.place, self.top - it.p95_ms?)));
        marks.map(|(place, height)| format!("M{place}.15 {height}h.7")).collect()
    }

    fn failures(&self) -> String {
        let failed = self.columns.iter().filter(|column| column.has_failed);
        failed.map(|column| format!("M{}.15 {}h.7", column.place, self.top)).collect()
    }
}

impl Column {
    fn account(&self) -> String {
        let total = self.timing.map(|timing| timing.total().figure());
        let p95 = self.p95_ms.map(|millis| format!("95th percentile {}", millis.figure()));
        let phases = PHASES.iter().zip(self.timing.unwrap_or_default().phases());
        let phases = phases.filter(|(_, millis)| *millis > 0);
        let phases = phases.map(|((_, label), millis)| format!("{label} {millis}")).join(" · ");
        [total, Some(phases), p95, Some(self.note.clone())]
            .into_iter()
            .flatten()
            .filter(|it| !it.is_empty())
            .join("\n")
    }
}

/// One check's phases in turn, beside what each usually takes.
#[derive(Template)]
#[template(path = "web/waterfall.html")]
pub struct Waterfall {
    pub timing: Timing,
    pub usual: Option<Timing>,
    /// The place in [`PHASES`] of the one that broke.
    pub broken: Option<usize>,
}

impl HtmlSafe for Waterfall {}

struct Step {
    class: &'static str,
    label: &'static str,
    start: u32,
    millis: u32,
    usual: Option<u32>,
    broke: bool,
}

impl Waterfall {
    /// The phases after one that broke never ran.
    fn steps(&self) -> impl Iterator<Item = Step> {
        let phases = self.timing.phases();
        let ran = PHASES.into_iter().take(self.broken.map_or(PHASES.len(), |broken| broken + 1));
        ran.enumerate().map(move |(index, (class, label))| Step {
            class,
            label,
            start: phases[..index].iter().sum(),
            millis: phases[index],
            usual: self.usual.map(|usual| usual.phases()[index]),
            broke: self.broken == Some(index),
        })
    }

    fn percent(&self, millis: &u32) -> String {
        format!("{:.1}%", f64::from(*millis) * 100.0 / f64::from(self.timing.total().max(1)))
    }
}
