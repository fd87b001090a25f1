//! `belfry config`: configuration as code, on the local data or on a server.

mod file;

use std::path::PathBuf;

use anyhow::{Result, bail};
use belfry_domain::Problems;
use belfry_ops::config::{self, ApplyConfig, ExportConfig, Format, Mode, Plan};
use belfry_ops::{Actor, Error};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

pub use self::file::{File, blame};
use crate::data;
use crate::remote::{self, Remote};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check a document, and show what merging it would change
    Check {
        file: PathBuf,
        #[command(flatten)]
        place: Place,
    },
    /// Apply a document, all or nothing
    Apply(Apply),
    /// Print the configuration as a document
    Export(Export),
    /// Print the document's JSON Schema
    Schema,
}

#[derive(clap::Args)]
pub struct Apply {
    file: PathBuf,
    /// `merge`, or `replace` to also delete what the document leaves out
    #[arg(long, default_value_t)]
    mode: Mode,
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
    /// Go ahead with a replace that deletes something
    #[arg(long)]
    confirm: bool,
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
pub struct Export {
    /// `yaml` or `json`
    #[arg(long, default_value = "yaml")]
    format: Format,
    /// Include secrets instead of masks
    #[arg(long)]
    secrets: bool,
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
pub struct Place {
    /// A server to work on, with BELFRY_TOKEN, instead of the local data
    #[arg(long, env = "BELFRY_URL")]
    url: Option<String>,
    #[command(flatten)]
    data: data::Args,
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let text = match self {
            Self::Check { file, place } => {
                Apply { file, mode: Mode::Merge, dry_run: true, confirm: false, place }
                    .run()
                    .await?
            }
            Self::Apply(apply) => apply.run().await?,
            Self::Export(export) => export.run().await?,
            Self::Schema => format!("{:#}\n", config::schema().to_value()),
        };
        crate::print(&text)
    }
}

impl Apply {
    async fn run(mut self) -> Result<String> {
        let file = File::read(&self.file)?;
        let Self { mode, dry_run, confirm, .. } = self;
        let plan = if let Some(remote) = self.place.remote()? {
            let query = json!({ "mode": mode, "dry_run": dry_run, "confirm": confirm });
            let document = file.filled().map_err(|error| blame(&self.file, error))?;
            match send(remote.request(Method::POST, "/api/v1/config").query(&query).body(document))
                .await?
            {
                Ok(plan) => Ok(serde_json::from_str::<Plan>(&plan)?),
                Err(problems) => Err(file.locate(problems)),
            }
        } else {
            let _scratch = dry_run.then(|| self.place.data.borrow_if_new()).transpose()?;
            let apply = ApplyConfig { mode, dry_run, confirm, ..file.merge() };
            self.place.data.ops().await?.command(&Actor::local(), apply).await
        };
        let plan = plan.map_err(|error: Error| blame(&self.file, error))?;
        let changes: String = plan.changes.iter().map(|change| format!("{change}\n")).collect();
        Ok(format!(
            "{changes}{}: {plan}\n",
            if dry_run { "Valid, and not applied" } else { "Applied" }
        ))
    }
}

impl Export {
    async fn run(self) -> Result<String> {
        let Self { format, secrets, place } = self;
        if let Some(remote) = place.remote()? {
            let query = json!({ "format": format, "secrets": secrets });
            return Ok(send(remote.request(Method::GET, "/api/v1/config").query(&query)).await??);
        }
        let export = ExportConfig { format, secrets, download: false };
        Ok(place.data.existing()?.ops().await?.query(&Actor::local(), export).await?.text())
    }
}

impl Place {
    fn remote(&self) -> Result<Option<Remote>> {
        self.url.as_deref().map(|url| Remote::new(url, &["BELFRY_TOKEN"])).transpose()
    }
}

/// The reply's text, or the fields that the server found fault with.
async fn send(request: RequestBuilder) -> Result<Result<String, Problems>> {
    let response = request.send().await?;
    let status = response.status();
    let body = String::from_utf8(remote::read(response, 4 * config::LARGEST).await?)?;
    if status.is_success() {
        return Ok(Ok(body));
    }
    let error = serde_json::from_str::<Value>(&body).unwrap_or_default()["error"].clone();
    let Some(fields) = error["fields"].as_object() else {
        bail!(
            "the server answered {status}: {}",
            error["message"].as_str().unwrap_or("is it a Belfry?")
        );
    };
    let mut problems = Problems::default();
    for (field, reason) in fields {
        // The server counted the lines of what was sent, not of the file.
        problems.add(field, reason.as_str().unwrap_or_default().trim_end_matches(" (line 1)"));
    }
    Ok(Err(problems))
}
