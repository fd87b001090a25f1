//! One run of the model for one page: investigate, decide, and once more if the fact check
//! objects. Words leave this module only after they have passed it.

mod chat;
mod decision;
mod forwarder;
mod investigation;
pub mod masking;
mod prompt;
mod settings;

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use belfry_domain::text::shorten;
use belfry_domain::time::HOUR;
use belfry_net::Network;
use tokio::time::Instant;

use self::chat::Chat;
use self::decision::Decision;
use self::prompt::Prompt;
pub use self::settings::{Api, Settings, SettingsError};
use crate::fact_check::{self, OtherNames};
use crate::words::{Attempt, Brief, ModelRun};
use crate::writer::Report;

const ATTEMPTS: usize = 2;
/// In characters: how much of a model's text is kept with a run.
const KEPT: usize = 2000;

pub(crate) struct Model {
    chat: Chat,
    style: String,
    /// What the style puts in double quotes: product names that public words may hold.
    house_names: Vec<String>,
    pub timeout: Duration,
    runs_per_hour: usize,
    recent_runs: Mutex<VecDeque<Instant>>,
}

/// Words that passed the fact check, with the model's private reason; or why there are none.
pub(crate) type Outcome = Result<(Report, String), String>;

impl Model {
    /// `None` when the settings name no model.
    pub fn new(settings: &Settings, network: &Network) -> Result<Option<Self>, SettingsError> {
        let Some(provider) = settings.provider()? else { return Ok(None) };
        let quoted = settings.style.split(['"', '“', '”']).skip(1).step_by(2);
        Ok(Some(Self {
            chat: Chat::new(provider, network)?,
            style: settings.style.trim().to_owned(),
            house_names: quoted.map(str::to_owned).collect(),
            timeout: settings.timeout,
            runs_per_hour: settings.runs_per_hour as usize,
            recent_runs: Mutex::default(),
        }))
    }

    pub fn name(&self) -> &str {
        self.chat.model()
    }

    /// Takes one of this hour's runs, if any is left.
    pub fn admit(&self) -> bool {
        let mut runs = self.recent_runs.lock().unwrap_or_else(PoisonError::into_inner);
        runs.retain(|started| started.elapsed() < HOUR);
        let admitted = runs.len() < self.runs_per_hour;
        runs.extend(admitted.then(Instant::now));
        admitted
    }

    pub async fn run(&self, brief: Brief<'_>, draft: &Report) -> (Outcome, ModelRun) {
        let started = Instant::now();
        let prompt = Prompt::new(brief, draft, &self.style);
        let mut run = ModelRun { model: self.name().to_owned(), ..ModelRun::default() };
        if let Some(tools) = brief.tools {
            // Half the time is kept for the decision.
            let (request, deadline) = (prompt.investigation(), started + self.timeout / 2);
            let ended =
                investigation::investigate(&self.chat, request, tools, deadline, &mut run).await;
            run.investigation_failure = ended.err().map(|failure| format!("the model {failure}"));
        }
        let outcome = self.decide(brief, &prompt, started + self.timeout, &mut run).await;
        run.elapsed_ms = started.elapsed().as_millis() as u64;
        (outcome, run)
    }

    async fn decide(
        &self,
        brief: Brief<'_>,
        prompt: &Prompt,
        deadline: Instant,
        run: &mut ModelRun,
    ) -> Outcome {
        let names = OtherNames { private: brief.private_names, allowed: &self.house_names };
        let kept = |text: &str| shorten(text, KEPT).into_owned();
        let mut refusal = String::new();
        for _ in 0..ATTEMPTS {
            let request = prompt.decision(&run.tool_calls, &refusal);
            let reply = self.chat.ask(&request, Some(Decision::schema()), deadline, run).await;
            let reply = reply.map_err(|failure| format!("the model {failure}"))?;
            let text = reply.texts().concat();
            let (report, reason, objections) = match Decision::parse(&text) {
                Some(Decision { title, message, reason }) => {
                    let report =
                        Report { title: title.trim().into(), message: message.trim().into() };
                    let objections = fact_check::objections(&report, brief.facts, names);
                    (report, reason, objections)
                }
                None => {
                    let objection =
                        "The answer is not a JSON object with title, message and reason.";
                    (
                        Report { title: String::new(), message: text.clone() },
                        String::new(),
                        vec![objection.into()],
                    )
                }
            };
            let (title, message) = (kept(&report.title), kept(&report.message));
            run.attempts.push(Attempt { title, message, objections: objections.clone() });
            if objections.is_empty() {
                return Ok((report, kept(&reason)));
            }
            // Quoted, not replayed as the model's turn, which would need its signed thinking.
            refusal = format!(
                "You answered:\n{}\n\nThe check refused that:\n{}\n\nKeep closer to the draft. ",
                shorten(&text, 800),
                objections.join("\n")
            );
        }
        Err("the fact check refused the model's words twice".into())
    }
}
