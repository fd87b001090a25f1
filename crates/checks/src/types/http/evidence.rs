//! A reply as assertions and extractions see it.

use std::cell::OnceCell;

use serde_json::Value;

use super::body::{Appetite, Ending, Text};
use super::redirects::Answer;
use crate::probe::Probe;

/// The body is decoded and parsed at most once, and only if needed.
pub(super) struct Evidence<'a> {
    pub answer: &'a Answer,
    pub milliseconds: u32,
    text: OnceCell<Text>,
    json: OnceCell<Result<Value, String>>,
}

impl<'a> Evidence<'a> {
    /// It stops the check's clock, since reading a reply is Belfry's time and not the target's.
    pub fn new(answer: &'a Answer, probe: &mut Probe<'_>) -> Self {
        probe.enter(None);
        let milliseconds = probe.timing().total();
        Self { answer, milliseconds, text: OnceCell::new(), json: OnceCell::new() }
    }

    pub fn text(&self) -> &Text {
        self.text.get_or_init(|| self.answer.reply.text(Appetite::Whole))
    }

    pub fn json(&self) -> &Result<Value, String> {
        self.json.get_or_init(|| match self.text() {
            Text { text, ending: Ending::Whole, .. } => {
                serde_json::from_str(text).map_err(|error| format!("no valid JSON ({error})"))
            }
            Text { ending, .. } => Err(describe(ending)),
        })
    }
}

pub(super) fn describe(unfinished: &Ending) -> String {
    match unfinished {
        Ending::Capped => "a body larger than the 4 MiB that Belfry reads".into(),
        _ => "a broken body".into(),
    }
}
