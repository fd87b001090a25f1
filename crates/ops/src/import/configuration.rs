//! Merging an import's document. Whatever Belfry refuses, or already has otherwise, is taken out of
//! the document, and the rest is tried again in a new transaction.

use std::collections::{HashMap, HashSet};

use belfry_domain::word::Word;
use belfry_import::{Document, Section};

use super::{Options, Part};
use crate::config::{self, Change, Deed};
use crate::{Actor, Error, Ops, Result, Writing};

/// Tags go first, or monitors would make them without their colours.
const SECTIONS: [Section; 5] =
    [Section::Tags, Section::Channels, Section::Monitors, Section::Pages, Section::Maintenance];

#[derive(Default)]
pub struct Outcome {
    pub parts: Vec<Part>,
    /// Monitors here that have the name of one in the file, and watch something else.
    pub strangers: HashSet<String>,
}

/// Returns the transaction that holds it.
pub async fn apply<'a>(
    ops: &'a Ops,
    actor: &'a Actor,
    document: &mut Document,
    options: Options,
) -> Result<(Writing<'a>, Outcome)> {
    let mut outcome = Outcome::default();
    loop {
        let mut cx = ops.begin(actor).await?;
        if attempt(&mut cx, document, options, &mut outcome).await? {
            return Ok((cx, outcome));
        }
    }
}

/// Says no if the document has become smaller instead.
async fn attempt(
    cx: &mut Writing<'_>,
    document: &mut Document,
    options: Options,
    outcome: &mut Outcome,
) -> Result<bool> {
    outcome.parts.clear();
    for section in SECTIONS {
        let plan = match config::merge(cx, section.as_str(), document.section(section)).await {
            Err(Error::Invalid(problems)) if document.give_way(section, &problems) => {
                return Ok(false);
            }
            plan => plan?,
        };
        let (added, updated): (Vec<_>, Vec<_>) =
            plan.changes.into_iter().partition(|change| change.action == Deed::Create);
        if !options.overwrite && !updated.is_empty() {
            // Strangers go first, since others may differ only in referring to them.
            let (strangers, others): (Vec<_>, Vec<_>) = updated.into_iter().partition(is_stranger);
            outcome.strangers.extend(strangers.iter().map(|it| it.name.clone()));
            document.disown(&outcome.strangers);
            let updated = if strangers.is_empty() { others } else { strangers };
            let reason =
                |it: &Change| format!("Belfry has one that differs in {}", it.fields.join(", "));
            let reasons: HashMap<_, _> =
                updated.iter().map(|it| (it.name.as_str(), reason(it))).collect();
            return match document.keep(section, &reasons) {
                true => Ok(false),
                false => Err(Error::Conflict(format!("the file would change Belfry's {section}"))),
            };
        }
        let [added, updated] =
            [added, updated].map(|all| all.into_iter().map(|it| it.name).collect());
        outcome.parts.push(Part { section, added, updated, unchanged: plan.unchanged });
    }
    Ok(true)
}

fn is_stranger(change: &Change) -> bool {
    change.fields.iter().any(|it| matches!(it.as_str(), "target" | "monitor_type" | "push_token"))
}
