//! `belfry import`: another tool's file into the local data.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use belfry_import::{Fate, Import};
use belfry_ops::Actor;
use belfry_ops::import::{MOST_MUTED_DAYS, Options, Progress, Report};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use crate::data;

const BAR: &str = "History {wide_bar} {human_pos} of {human_len} checks, {eta} left";

#[derive(clap::Args)]
pub struct Args {
    /// Uptime Kuma's kuma.db, Gatus's config.yaml, Upptime's .upptimerc.yml or Vigilant Vole's
    /// export. It is only read
    file: PathBuf,
    /// Only show what would come over, and what would not
    #[arg(long)]
    dry_run: bool,
    /// Send no alerts for the new monitors for this many days, for a trial beside the old tool
    #[arg(long, value_name = "DAYS", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_MUTED_DAYS)))]
    mute: Option<u32>,
    /// Where Belfry has a thing of the same name that differs, make it as the file says
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    data: data::Args,
}

impl Args {
    pub async fn run(mut self) -> Result<()> {
        let import = Import::read(&self.file, &|name| std::env::var(name).ok())
            .map_err(|error| anyhow!("{} {error}", self.file.display()))?;
        let _scratch = self.dry_run.then(|| self.data.borrow_if_new()).transpose()?;
        let Self { dry_run, overwrite, mute: muted_days, .. } = self;
        let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template(BAR)?);
        let show = |Progress { done, total }| {
            bar.set_length(total);
            bar.set_position(done);
        };
        let (ops, options) = (self.data.ops().await?, Options { dry_run, overwrite, muted_days });
        let report = ops.import(&Actor::local(), import, options, show).await;
        bar.finish_and_clear();
        crate::print(&describe(&report?))
    }
}

fn describe(report: &Report) -> String {
    let mut lines = vec![format!("From {}", report.tool)];
    let row = |name: String, what: String| format!("  {name:<21}{what}");
    for part in &report.parts {
        lines.push(row(format!("{}s", part.section.noun()), part.to_string()));
        lines.extend(
            (!part.updated.is_empty()).then(|| row(String::new(), part.updated.join(", "))),
        );
    }
    if report.checks > 0 {
        lines.push(row("history".into(), format!("{} checks", HumanCount(report.checks))));
    }
    for findings in report.findings.chunk_by(|one, next| one.fate == next.fate) {
        lines.push(match findings[0].fate {
            fate @ Fate::Kept => format!("\n{fate} (--overwrite replaces them)"),
            fate => format!("\n{fate}"),
        });
        for it in findings {
            let (noun, plural) = (it.section.noun(), if it.names.len() > 1 { "s" } else { "" });
            lines.push(format!(
                "  {noun}{plural} \"{}\"\n    {}",
                it.names.join("\", \""),
                it.reason
            ));
        }
    }
    lines.push(match (report.dry_run, report.changes_anything()) {
        (true, _) => "\nNothing was changed. Run it without --dry-run to import.".into(),
        (false, false) => "\nThere was nothing new.".into(),
        (false, true) => "\nImported.".into(),
    });
    lines.extend(report.muted_until.map(|until| {
        let until = until.timestamp().strftime("%F %R UTC");
        format!(
            "The new monitors {} muted until {until}.",
            if report.dry_run { "would be" } else { "are" }
        )
    }));
    lines.join("\n") + "\n"
}
