//! `belfry respond log`: what the responder said, and why.

use anyhow::Result;
use belfry_ops::responder::RunView;
use belfry_store::Slice;
use belfry_store::responder::Run;
use serde_json::{Value, json};

use super::{MOCK, REAL};
use crate::data;

#[derive(clap::Args)]
pub struct Args {
    /// How many runs to show, the latest last
    #[arg(long, short = 'n', default_value_t = 10)]
    limit: u32,
    /// Print each run whole, as a line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    data: data::Args,
}

impl Args {
    pub async fn run(self) -> Result<()> {
        let mut db = self.data.existing()?.open().await?.read().await?;
        let mut ids = Vec::new();
        for platform in [REAL, MOCK] {
            let runs = db.runs(platform, None, Slice { after: None, limit: self.limit }).await?;
            ids.extend(runs.into_iter().map(|run| (run.id, platform)));
        }
        ids.sort();
        if ids.is_empty() {
            let folder = self.data.data_dir.display();
            eprintln!("There are no runs in {folder}. `belfry mock error --monitor ID` makes one.");
        }
        for (id, platform) in ids.split_off(ids.len().saturating_sub(self.limit as usize)) {
            let Some((run, workings)) = db.run(platform, id).await? else { continue };
            let text = if self.json {
                let (run, is_mock) = (RunView::from(run), platform == MOCK);
                json!({ "run": run, "mock": is_mock, "workings": workings }).to_string()
            } else {
                describe(&run, &workings, platform == MOCK)
            };
            crate::print(&format!("{text}\n"))?;
        }
        Ok(())
    }
}

fn describe(run: &Run, workings: &Value, is_mock: bool) -> String {
    let Run { id, created_at, page_id, step, outcome, .. } = run;
    let report = run.incident_id.map(|id| format!(", report {id}")).unwrap_or_default();
    let mock = if is_mock { " (mock event)" } else { "" };
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();

    let mut fields = vec![("title", run.title.clone()), ("message", run.message.clone())];
    fields.extend(run.error.clone().map(|error| ("error", error)));
    fields
        .push(("writer", format!("{}: {}", text(&workings["writer"]), text(&workings["reason"]))));
    let model = &workings["model_run"];
    if model.is_object() {
        let [name, read, written, took] =
            ["model", "input_tokens", "output_tokens", "elapsed_ms"].map(|field| &model[field]);
        fields.push(("model", format!("{name}, {read} tokens in, {written} out, {took} ms")));
    }
    let calls = list(&model["tool_calls"]).into_iter();
    fields.extend(calls.map(|it| ("tool", format!("{} {}", text(&it["name"]), it["arguments"]))));
    let objections = list(&model["attempts"]).into_iter().flat_map(|it| list(&it["objections"]));
    fields.extend(objections.map(|objection| ("refused", text(&objection))));
    fields.extend(list(&workings["evidence"]).iter().map(|it| ("evidence", it.to_string())));

    let heading =
        format!("Run {id} at {created_at}, page {page_id}{report}: {step}, {outcome}{mock}");
    fields.into_iter().fold(heading + "\n", |described, (name, value)| {
        // A model or a monitored system wrote some of this, and must not steer the terminal.
        let value = value.replace("\n\n", " ").replace(char::is_control, " ");
        format!("{described}  {name:<9}{value}\n")
    })
}
