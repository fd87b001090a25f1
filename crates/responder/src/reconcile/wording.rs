//! Gathering evidence, getting words for an action, and keeping the record of both.

use std::collections::BTreeMap;

use belfry_domain::id::RunId;
use belfry_domain::word::Word;
use belfry_store::Tx;
use belfry_store::responder::{NewRun, RunOutcome};
use futures_util::future::join_all;
use serde_json::{Value, json};

use super::Pass;
use crate::ledger::Ledger;
use crate::plan::{Action, Situation, to_investigate};
use crate::platform::Findings;
use crate::words::{Brief, Words};
use crate::{Error, Responder};

/// The evidence of one pass.
#[derive(Default)]
pub(super) struct Dossier {
    pub findings: Findings,
    evidence: Value,
    private_names: Vec<String>,
}

impl Dossier {
    pub async fn gather(responder: &Responder, ledger: &Ledger, situation: &Situation<'_>) -> Self {
        let monitors = to_investigate(ledger, situation);
        if monitors.is_empty() {
            return Self::default();
        }
        let reads = monitors.iter().map(|id| responder.platform.evidence(&situation.signals[id]));
        let gathered = join_all(reads).await;

        let signals = situation.signals.values().map(|standing| &standing.signal);
        let mut private_names: Vec<_> =
            signals.flat_map(|signal| [signal.name.clone(), signal.target.clone()]).collect();
        let (mut findings, mut evidence) = (BTreeMap::new(), Vec::new());
        for (id, found) in monitors.into_iter().zip(gathered) {
            let shown = situation.page.components.iter().find(|it| it.monitor == Some(id));
            evidence.push(json!({
                "component": shown.map(|component| &component.name),
                "maintenance_until": shown.and_then(|component| component.maintenance_until),
                "signal": situation.signals[&id].signal,
                "found": found,
            }));
            private_names.extend(found.private_names);
            findings.insert(id, found.finding);
        }
        private_names.retain(|name| !name.is_empty());
        Self { findings, evidence: evidence.into(), private_names }
    }
}

impl Pass<'_> {
    pub(super) async fn word(&mut self, action: &Action) -> Result<Words, Error> {
        self.book.claim().await?;
        Ok(self.responder.author.write(self.brief(action)).await)
    }

    pub(super) fn brief<'a>(&'a self, action: &'a Action) -> Brief<'a> {
        Brief {
            facts: &action.facts,
            evidence: &self.dossier.evidence,
            private_names: &self.dossier.private_names,
            tools: self.responder.platform.tools(),
        }
    }

    /// Logs the whole decision, and stores it as a run.
    pub(super) async fn record(
        &self,
        tx: &mut Tx,
        action: &Action,
        words: &Words,
        outcome: RunOutcome,
    ) -> Result<RunId, Error> {
        let (page, stage) = (&self.sight.page, action.account.stage);
        let run = NewRun {
            page: page.id,
            incident: action.incident,
            at: self.responder.clock.now(),
            step: action.facts.step.as_str(),
            title: &words.title,
            message: &words.message,
            outcome,
            workings: json!({
                "page": page.title,
                "stage": stage,
                "impacts": action.impacts,
                "facts": action.facts,
                "evidence": self.dossier.evidence,
                "writer": words.writer,
                "reason": words.reason,
                "model_run": words.model_run,
            }),
        };
        let run = tx.add_run(&self.responder.key, run).await?;
        tracing::info!(
            %run,
            page = %page.id,
            incident = action.incident.map(i64::from),
            step = %action.facts.step,
            %stage,
            impacts = %json!(action.impacts),
            title = words.title,
            text = words.message,
            writer = %words.writer,
            reason = words.reason,
            "{}",
            match outcome {
                RunOutcome::DryRun => "dry run: would publish",
                RunOutcome::Drafted => "drafted",
                _ => "publishing",
            }
        );
        Ok(run)
    }
}
