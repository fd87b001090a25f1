//! Bringing over what another tool has.
//!
//! The configuration and the incidents come in one transaction, and the history follows in many
//! short ones. An import adds, and unless it is told to overwrite it changes nothing that is here:
//! so it can be run again, whether it was cut short or the other tool has since moved on.

mod configuration;
mod history;
mod incidents;
mod report;

use std::collections::HashSet;

use belfry_domain::time::DAY;
use belfry_domain::{Problems, Time};
use belfry_import::{History, Import, Section};

pub use self::history::Progress;
pub use self::report::{Finding, Part, Report};
use crate::{About, Actor, Directory, Done, Ops, Reference, Result, Writing};

pub const ABOUT: About = About::admin("import");
pub const MOST_MUTED_DAYS: u32 = 30;

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// Only say what would come over.
    pub dry_run: bool,
    /// Make a thing that Belfry has under the same name as the file says.
    pub overwrite: bool,
    /// Mute the monitors that it adds for this long.
    pub muted_days: Option<u32>,
}

impl Ops {
    pub async fn import(
        &self,
        actor: &Actor,
        mut import: Import,
        options: Options,
        progress: impl Fn(Progress) + Send + Sync,
    ) -> Result<Report> {
        actor.require_to_write(ABOUT.role)?;
        let mut problems = Problems::default();
        problems.range("days to mute", options.muted_days.unwrap_or(1), 1..=MOST_MUTED_DAYS);
        problems.into_result()?;

        let (mut cx, outcome) =
            configuration::apply(self, actor, &mut import.document, options).await?;
        let configuration::Outcome { mut parts, strangers } = outcome;
        parts.push(incidents::apply(&mut cx, &mut import, options).await?);
        parts.retain(|part| !part.is_empty());
        let muted_until = mute(&mut cx, &parts, options).await?;
        let mut keys = import.history.as_ref().map(History::keys).unwrap_or_default();
        keys.retain(|key| {
            !strangers.contains(key) && !import.document.leaves_out(Section::Monitors, key)
        });
        let wanted = history::wanted(&mut cx, keys).await?;
        let mut report = Report::new(&import, options.dry_run, parts, muted_until);
        cx.audit(&ABOUT, Done::new((), report.to_string())).await?;
        cx.is_rehearsal = options.dry_run;
        cx.commit().await?;

        if let Some(history) = import.history {
            report.checks = history::bring(self, history, wanted, options, progress).await?;
        }
        Ok(report)
    }
}

/// Where the import is all that Belfry has, one mute covers it, and one click ends that.
async fn mute(cx: &mut Writing<'_>, parts: &[Part], options: Options) -> Result<Option<Time>> {
    let added = parts.iter().filter(|it| it.section == Section::Monitors).flat_map(|it| &it.added);
    let added: HashSet<_> = added.collect();
    let Some(days) = options.muted_days.filter(|_| !added.is_empty()) else { return Ok(None) };
    let (ends_at, labels) = (Some(cx.now + DAY * days), cx.tx.monitor_labels().await?);
    if labels.len() == added.len() {
        cx.tx.set_mute(None, ends_at).await?;
    } else {
        let monitors = Directory::of_labels(&labels);
        for key in added {
            let id = monitors.find("", &Reference::Name(key.clone()))?;
            cx.tx.set_mute(Some(id), ends_at).await?;
        }
    }
    Ok(ends_at)
}
