//! From fields and their values to HTML. Each problem stands at the nearest field that holds its
//! path, and above the form if there is none.

use std::fmt;

use askama::Template;
use askama::filters::HtmlSafe;
use belfry_domain::Time;
use belfry_domain::problem::Problem;
use itertools::Itertools;
use serde_json::Value;

use super::field::listed;
use super::reading::text_of;
use super::{Button, Field, Fields, Form, Kind};
use crate::web::show::Sentence;

#[derive(Template)]
#[template(path = "web/form.html")]
struct Drawing<'a> {
    general: Vec<String>,
    is_refused: bool,
    plain: Vec<Control<'a>>,
    folds: Vec<(&'static str, Vec<Control<'a>>)>,
    buttons: &'a [Button],
}

#[derive(Template)]
#[template(path = "web/control.html")]
struct Control<'a> {
    field: &'a Field,
    path: String,
    value: &'a Value,
    /// Those at its path or beneath it.
    problems: Vec<&'a Problem>,
    /// It stands in a row, whose help would repeat.
    is_compact: bool,
}

impl HtmlSafe for Form {}
impl HtmlSafe for Control<'_> {}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let problems = self.problems.0.iter().collect_vec();
        let control =
            |field| Control::new(field, "", self.values.get(&field.name), &problems, false);
        // An object's fields stand among the form's own, and can be folded away with them.
        let controls = self.fields.0.iter().map(control).flat_map(|it| match it.field.kind {
            Kind::Object(_) => it.rows().into_iter().flat_map(|(_, inner)| inner).collect(),
            _ => vec![it],
        });
        let controls = controls.collect_vec();
        let is_placed = |problem: &Problem| {
            let shown =
                controls.iter().filter(|it| !matches!(it.field.kind, Kind::Hidden | Kind::Id));
            shown.flat_map(|it| &it.problems).any(|it| *it == problem)
        };
        let general = problems.iter().filter(|it| !is_placed(it)).map(Sentence::sentence).collect();

        let mut drawing = Drawing {
            general,
            is_refused: !problems.is_empty(),
            plain: Vec::new(),
            folds: Vec::new(),
            buttons: &self.buttons,
        };
        for control in controls {
            let fold = control.field.fold;
            match (fold, drawing.folds.iter_mut().find(|(heading, _)| Some(*heading) == fold)) {
                (None, _) => drawing.plain.push(control),
                (Some(_), Some((_, folded))) => folded.push(control),
                (Some(heading), None) => drawing.folds.push((heading, vec![control])),
            }
        }
        drawing.fmt(f)
    }
}

impl Drawing<'_> {
    fn has_problems(&self, controls: &[Control<'_>]) -> bool {
        controls.iter().any(|control| !control.problems.is_empty())
    }

    /// What a closed fold hides that is not as it would be by default.
    fn changed(&self, controls: &[Control<'_>]) -> String {
        let is_set = |it: &&Control<'_>| it.text() != text_of(&it.field.default);
        controls.iter().filter(is_set).map(|it| &it.field.label).join(", ")
    }
}

impl<'a> Control<'a> {
    fn new(
        field: &'a Field,
        prefix: &str,
        value: Option<&'a Value>,
        problems: &[&'a Problem],
        is_compact: bool,
    ) -> Self {
        let path = format!("{prefix}{}", field.name);
        let problems = problems.iter().copied().filter(|it| holds(&path, &it.field)).collect();
        Self { field, path, value: value.unwrap_or(&field.default), problems, is_compact }
    }

    fn inner(&self, fields: &'a Fields, prefix: &str, value: &'a Value) -> Vec<Self> {
        let is_row = self.is_compact || matches!(self.field.kind, Kind::Rows(..));
        let control =
            |field| Self::new(field, prefix, value.get(&field.name), &self.problems, is_row);
        fields.0.iter().map(control).collect()
    }

    /// The controls of an object as one row, or of each object of a list, with the row's path.
    fn rows(&self) -> Vec<(String, Vec<Self>)> {
        let row = |fields, path: String, value| {
            let controls = self.inner(fields, &format!("{path}."), value);
            (path, controls)
        };
        match &self.field.kind {
            Kind::Object(fields) => vec![row(fields, self.path.clone(), self.value)],
            Kind::Rows(fields, _) => {
                let rows = listed(self.value).iter().enumerate();
                rows.map(|(index, it)| row(fields, format!("{}[{index}]", self.path), it)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The problems that no inner control shows.
    fn error(&self) -> String {
        let inner = if self.problems.is_empty() { Vec::new() } else { self.rows() };
        let inner = inner.iter().flat_map(|(_, controls)| controls).flat_map(|it| &it.problems);
        let inner = inner.collect_vec();
        let own = self.problems.iter().filter(|it| !inner.contains(it));
        own.map(|it| match &it.field[self.path.len()..] {
            "" => it.reason.sentence(),
            rest => format!("{}: {}.", rest.trim_start_matches('.'), it.reason),
        })
        .join(" ")
    }

    fn text(&self) -> String {
        text_of(self.value)
    }

    /// A single-line control would drop a value's line breaks.
    fn is_long(&self) -> bool {
        matches!(self.field.kind, Kind::LongText | Kind::Lines | Kind::Pairs)
            || self.text().contains(['\r', '\n'])
    }

    /// In UTC, to the minute. The script moves it to the reader's zone.
    fn time(&self) -> String {
        let time = self.text().parse::<Time>();
        time.map(|time| time.timestamp().strftime("%FT%R").to_string()).unwrap_or_default()
    }

    fn is_on(&self) -> bool {
        self.value == true
    }

    /// Each choice's text, its label, and whether it is chosen.
    fn choices(&self) -> Vec<(String, &str, bool)> {
        let (Kind::One(choices) | Kind::Several(choices)) = &self.field.kind else {
            return Vec::new();
        };
        let chosen = listed(self.value);
        choices
            .iter()
            .map(|(it, label)| (text_of(it), label.as_str(), chosen.contains(it)))
            .collect()
    }

    /// The help's pieces, of which every second is code.
    fn help(&self) -> Vec<&str> {
        let is_shown = !self.is_compact && !self.field.help.is_empty();
        if is_shown { self.field.help.split('`').collect() } else { Vec::new() }
    }
}

fn holds(path: &str, inner: &str) -> bool {
    inner.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}
