//! The table that `belfry eval` prints, in Markdown.

use std::fmt;

use super::{Score, Trial};
use crate::words::{ModelRun, Writer};

pub struct Summary<'a>(pub &'a [Trial]);

impl Summary<'_> {
    fn row(
        &self,
        f: &mut fmt::Formatter,
        words: &str,
        of: fn(&Trial) -> Option<Score>,
    ) -> fmt::Result {
        let marks: [fn(Score) -> bool; 5] =
            [|it| it.symptom, |it| it.scope, |it| it.figures, |it| it.no_leak, Score::is_right];
        write!(f, "| {words:<22} |")?;
        for mark in marks {
            write!(f, " {:>7} |", self.0.iter().filter_map(of).filter(|&it| mark(it)).count())?;
        }
        writeln!(f)
    }

    fn model(&self, f: &mut fmt::Formatter, runs: &[&ModelRun]) -> fmt::Result {
        let count = |wanted: fn(&Trial) -> bool| self.0.iter().filter(|it| wanted(it)).count();
        let sum = |of: fn(&ModelRun) -> u64| runs.iter().map(|run| of(run)).sum::<u64>();
        let mean = |of| sum(of) / runs.len() as u64;
        let refused = sum(|run| run.attempts.iter().any(|it| !it.objections.is_empty()).into());
        writeln!(f)?;
        writeln!(f, "- No answer from the model: {}", count(|it| it.first_attempt.is_none()))?;
        writeln!(f, "- The fact check stepped in: {refused}")?;
        writeln!(
            f,
            "- The model's words went out: {} ({} copied the built-in message)",
            count(|it| it.words.writer == Writer::Model),
            count(|it| it.copied),
        )?;
        writeln!(f, "- Tool calls: {}", sum(|run| run.tool_calls.len() as u64))?;
        writeln!(
            f,
            "- Mean for a run: {} tokens in, {} out, {:.1} s",
            mean(|run| run.input_tokens),
            mean(|run| run.output_tokens),
            mean(|run| run.elapsed_ms) as f64 / 1000.0,
        )
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let heading = format!("Right, of {}", self.0.len());
        writeln!(f, "| {heading:<22} | Symptom |   Scope | Figures | No leak |     All |")?;
        writeln!(f, "|{}|{}", "-".repeat(24), "--------:|".repeat(5))?;
        self.row(f, "Built-in writer", |it| Some(it.built_in))?;
        let runs: Vec<_> = self.0.iter().filter_map(|it| it.words.model_run.as_ref()).collect();
        if runs.is_empty() {
            return Ok(());
        }
        self.row(f, "Model, unchecked", |it| it.first_attempt)?;
        self.row(f, "As published", |it| Some(it.published))?;
        self.model(f, &runs)
    }
}
