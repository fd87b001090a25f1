//! A scenario is one module, and one variant below.

mod api;
mod checks;
mod cluster;
mod dashboard;
mod everything;
pub mod history;
mod idle;
mod import;
mod incident;
mod load;
mod pages;
mod reads;
mod respond;
mod scale;
mod soak;
mod storm;

use anyhow::Result;

use crate::Bench;
use crate::report::Row;

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Scenario {
    /// CPU for a check, and memory, with 10,000 HTTP monitors
    Http,
    /// CPU for a check, with 2,000 HTTPS monitors
    Https,
    /// Memory without monitors
    Idle,
    /// Punctuality with 100,000 monitors a minute
    Scale,
    /// Time until the dashboard of 10,000 monitors is usable, in Chromium
    Dashboard,
    /// Bytes kept and bytes written for each check
    History,
    /// Weight and CPU of a status page of 50 components, and of one of 1,000
    Pages,
    /// How soon alerts are queued when 10,000 monitors fail together
    Storm,
    /// Time to answer for status and 90 days of history, with 10,000 monitors
    Reads,
    /// Memory of `belfry respond`, and its time from a storm of webhooks to one report
    Respond,
    /// Time from a failure to a public incident
    Incident,
    /// Applying 10,000 monitors, and CPU for an MCP call
    Api,
    /// Every operation, screen, format and command, with 10 and 10,000 monitors, on both databases
    Everything,
    /// The load of three nodes on PostgreSQL, and how soon they take over from one
    Cluster,
    /// Memory and descriptors over an hour of outages and readers
    Soak,
    /// Time and memory to import a kuma.db of 1,000 monitors and 5 million heartbeats
    Import,
}

impl Scenario {
    pub async fn run(self, bench: &Bench) -> Result<Vec<Row>> {
        match self {
            Self::Http => checks::http(bench).await,
            Self::Https => checks::https(bench).await,
            Self::Dashboard => dashboard::run(bench).await,
            Self::Api => api::run(bench).await,
            Self::Everything => everything::run(bench).await,
            Self::Cluster => cluster::run(bench).await,
            Self::Soak => soak::run(bench).await,
            Self::Import => import::run(bench).await,
            Self::Idle => idle::run(bench).await,
            Self::Scale => scale::run(bench).await,
            Self::Pages => pages::run(bench).await,
            Self::Incident => incident::run(bench).await,
            Self::Respond => respond::run(bench).await,
            Self::Storm => storm::run(bench).await,
            Self::History => history::run(bench).await,
            Self::Reads => reads::run(bench).await,
        }
    }
}
