//! The `belfry` command: arguments and wiring only.

mod backup;
mod bridge;
mod check;
mod completions;
mod config;
mod data;
mod demo;
mod eval;
mod file;
mod import;
mod listening;
mod logging;
mod memory;
mod mock;
mod model;
mod network;
mod page;
mod probe;
mod remote;
mod respond;
mod serve;
mod token;
mod user;

use std::io::{ErrorKind, Write, stdout};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::{Parser, Subcommand};
use rustix::process::Signal;
use tokio::signal::unix::{SignalKind, signal};

/// The uptime monitor that explains the outage.
///
/// Settings come from flags, the environment, and a .env file in the current folder, in that order.
#[derive(Parser)]
#[command(name = "belfry", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    logging: logging::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server; also what `belfry` alone does
    Serve(serve::Args),
    /// See it at work on sample services that break and heal
    Demo(demo::Args),
    /// Run checks for a server from another network
    Probe(probe::Args),
    /// Check, apply and export the configuration
    #[command(subcommand)]
    Config(config::Command),
    /// Copy all the data to a file, also while the server runs
    Backup(backup::Backup),
    /// Verify a backup and put it in place, in SQLite or PostgreSQL
    Restore(backup::Restore),
    /// Bring over what Uptime Kuma, Gatus, Upptime or Vigilant Vole has
    Import(import::Args),
    /// Bridge MCP on standard input and output to a server
    Mcp(bridge::Args),
    /// Check a target once, and explain the result
    Check(check::Args),
    /// Score a model, and the built-in writer, on sample outages
    Eval(eval::Args),
    /// Run the responder alone, writing reports on OpenStatus
    Respond(respond::Args),
    /// Send a made-up event to `belfry respond`
    Mock(mock::Args),
    /// Work with status pages in the local data
    #[command(subcommand)]
    Page(page::Command),
    /// Manage API tokens in the local data
    #[command(subcommand)]
    Token(token::Command),
    /// List the users in the local data, or reset a lost password
    #[command(subcommand)]
    User(user::Command),
    /// Print the script that completes these commands in a shell
    Completions(completions::Args),
}

fn main() -> ExitCode {
    memory::return_large_blocks();
    run().unwrap_or_else(|error| {
        eprintln!("belfry: {}", explain(&error));
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode> {
    read_dotenv()?;
    let cli = Cli::parse();
    cli.logging.start();
    let runtime = tokio::runtime::Runtime::new()?;
    // Past a limit on file size, a write then fails as on a full disk, and does not end the process.
    let _file_size =
        runtime.block_on(async { signal(SignalKind::from_raw(Signal::XFSZ.as_raw())) })?;
    let command = cli.command.unwrap_or_else(|| Command::Serve(Parser::parse_from(["belfry"])));
    let outcome = runtime.block_on(command.run());
    // A thread that is blocked reading standard input must not keep the process alive.
    runtime.shutdown_background();
    outcome
}

impl Command {
    async fn run(self) -> Result<ExitCode> {
        match self {
            Self::Serve(args) => args.run().await?,
            Self::Demo(args) => args.run().await?,
            Self::Probe(args) => args.run().await?,
            Self::Config(command) => command.run().await?,
            Self::Backup(args) => args.run().await?,
            Self::Restore(args) => args.run().await?,
            Self::Import(args) => args.run().await?,
            Self::Mcp(args) => return args.run().await,
            Self::Check(args) => return Ok(args.run().await),
            Self::Eval(args) => args.run().await?,
            Self::Respond(args) => args.run().await?,
            Self::Mock(args) => args.run().await?,
            Self::User(command) => command.run().await?,
            Self::Page(command) => command.run().await?,
            Self::Token(command) => command.run().await?,
            Self::Completions(args) => args.run()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn read_dotenv() -> Result<()> {
    let text = match file::read(".env", file::LARGEST_SETTING) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        text => text.context("cannot read .env")?,
    };
    match dotenvy::from_read(text.as_slice()) {
        // The library's message quotes part of the line, which may be a secret.
        Err(dotenvy::Error::LineParse(part, _)) => {
            let (text, part) = (String::from_utf8_lossy(&text), part.lines().next().unwrap_or(""));
            let line = 1 + text.lines().take_while(|line| !line.contains(part.trim())).count();
            bail!(".env: cannot read line {line}; write NAME=value, and quote a value with spaces")
        }
        outcome => outcome.context("cannot read .env"),
    }
}

/// A reader that stops early, as `head` does, is no failure.
fn print(text: &str) -> Result<()> {
    match stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// The error and its causes, leaving out those that it already quotes.
fn explain(error: &anyhow::Error) -> String {
    error.chain().skip(1).map(ToString::to_string).fold(error.to_string(), |text, cause| {
        if text.contains(&cause) { text } else { format!("{text}: {cause}") }
    })
}
