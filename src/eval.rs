//! `belfry eval`: scores the configured model and the built-in writer on labelled outages.

use std::io::{Write, stdout};

use anyhow::{Result, ensure};
use belfry_responder::eval::{SCENARIOS, Summary, trial};

use crate::model::ModelArgs;

#[derive(clap::Args)]
pub struct Args {
    /// Run only the scenarios whose names hold this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Print each scenario's words, verdicts and scores as a line of JSON, in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    network: crate::network::Args,
    #[command(flatten)]
    model: ModelArgs,
}

impl Args {
    pub async fn run(self) -> Result<()> {
        let author = self.model.without_hourly_limit().author(&self.network.network())?;
        let only = self.only.unwrap_or_default();
        let scenarios: Vec<_> = SCENARIOS.iter().filter(|it| it.name.contains(&only)).collect();
        ensure!(!scenarios.is_empty(), "no scenario's name holds `{only}`");

        let mut trials = Vec::new();
        for scenario in &scenarios {
            let trial = trial(&author, scenario).await;
            if self.json {
                writeln!(stdout(), "{}", serde_json::to_string(&trial)?)?;
            } else if author.model_name().is_some() {
                let (done, writer) = (trials.len() + 1, trial.words.writer);
                eprintln!("{done}/{} {}: {writer}", scenarios.len(), scenario.name);
            }
            trials.push(trial);
        }
        if !self.json {
            let model = author.model_name().unwrap_or("none is configured");
            write!(stdout(), "Model: {model}\n\n{}", Summary(&trials))?;
        }
        let answered = trials.iter().any(|it| it.first_attempt.is_some());
        ensure!(answered || author.model_name().is_none(), "{}", trials[0].words.reason);
        Ok(())
    }
}
