//! Structured logs, on standard error.

use std::backtrace::Backtrace;
use std::backtrace::BacktraceStatus::Captured;
use std::io::{IsTerminal, stderr};

use clap::ValueEnum;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

#[derive(clap::Args)]
#[command(next_help_heading = "Logging")]
#[group(id = "logging")]
pub struct Args {
    /// error, warn, info or debug
    #[arg(long, global = true, env = "LOG_LEVEL", default_value = "info")]
    log_level: LevelFilter,
    #[arg(long, global = true, env = "LOG_FORMAT", default_value = "text", ignore_case = true)]
    log_format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Args {
    pub fn start(&self) {
        let lines = fmt::layer().with_writer(stderr).with_target(false);
        let lines = match self.log_format {
            Format::Text => lines.with_ansi(stderr().is_terminal()).boxed(),
            Format::Json => lines.json().flatten_event(true).boxed(),
        };
        // Libraries log whole requests and URLs, secrets included, so only Belfry speaks.
        let only_belfry = Targets::new().with_target("belfry", self.log_level);
        tracing_subscriber::registry().with(lines).with(only_belfry).init();
        std::panic::set_hook(Box::new(|panic| {
            let backtrace = Some(Backtrace::capture()).filter(|it| it.status() == Captured);
            tracing::error!(backtrace = backtrace.map(display), "a bug: Belfry {panic}");
        }));
    }
}
