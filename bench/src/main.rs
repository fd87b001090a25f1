//! Measures a release build of Belfry beside its peers, on loopback. Absolute figures drift with
//! the machine, so each comparison is a ratio from one run. It needs Linux, for `/proc`.

mod belfry;
mod chromium;
mod fleet;
mod nginx;
mod past;
mod postgres;
mod process;
mod prometheus;
mod report;
mod scenarios;
mod startup;
mod survey;
mod usage;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use rustix::process::{Resource, getrlimit, setrlimit};

use crate::scenarios::Scenario;

/// Measures Belfry beside its peers. Exits with 1 if a target is missed.
#[derive(Parser)]
pub struct Bench {
    /// All but the soak when none is named
    scenarios: Vec<Scenario>,
    /// The binary to measure
    #[arg(long, env = "BELFRY", default_value = "target/release/belfry")]
    pub belfry: PathBuf,
    /// How long each measurement lasts, after its warm-up
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..))]
    seconds: u64,
    /// How many days of checks to generate for `reads` and `everything`
    #[arg(long, default_value_t = 90)]
    pub days: u32,
    /// A server on which `everything` and `cluster` may create a database
    #[arg(long, env = "TEST_DATABASE_URL", value_name = "URL")]
    pub postgres: Option<reqwest::Url>,
    /// How long `soak` lasts
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..))]
    pub soak_minutes: u64,
    /// Measure nothing, and print src/startup-functions.txt for a binary that has its symbols
    #[arg(long)]
    startup_functions: bool,
}

impl Bench {
    pub fn window(&self) -> Duration {
        Duration::from_secs(self.seconds)
    }
}

#[tokio::main]
async fn main() -> Result<ExitCode> {
    let mut bench = Bench::parse();
    bench.belfry = bench.belfry.canonicalize().with_context(|| {
        format!("there is no {}; run cargo build --release", bench.belfry.display())
    })?;
    // Every process that is started inherits this.
    let mut files = getrlimit(Resource::Nofile);
    files.current = files.maximum;
    setrlimit(Resource::Nofile, files)?;

    if bench.startup_functions {
        startup::functions(&bench).await?.iter().for_each(|name| println!("{name}"));
        return Ok(ExitCode::SUCCESS);
    }
    if bench.scenarios.is_empty() {
        let all = Scenario::value_variants().iter().copied();
        bench.scenarios = all.filter(|it| *it != Scenario::Soak).collect();
    }
    let mut all_hold = true;
    println!("{}", report::HEADING);
    for scenario in &bench.scenarios {
        eprintln!("measuring {scenario:?}");
        for row in scenario.run(&bench).await.with_context(|| format!("in {scenario:?}"))? {
            all_hold &= row.holds();
            println!("{row}");
        }
    }
    Ok(if all_hold { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
