//! `belfry check`: one check by the same code as a monitor's, and what Belfry makes of it.

use std::fmt::Write;
use std::net::SocketAddr;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use belfry_checks::{Checker, Mode, MonitorType, Settings};
use belfry_domain::Check;
use belfry_domain::check::{Outcome, Phase};
use belfry_domain::diagnosis::Diagnosis;
use belfry_domain::text::{one_line, shorten, span};
use belfry_domain::word::Word;
use belfry_net::{Clock, Endpoint, Network};
use serde_json::{Map, Value, json};

use crate::{file, network};

const FAILED: u8 = 1;
/// The same as for a mistake in the flags.
const MISTAKEN: u8 = 2;
const BLIND: u8 = 3;

const WATERFALL_WIDTH: u32 = 40;
const LONGEST_EXCERPT: usize = 300;

#[derive(clap::Args)]
#[command(after_help = "Exits with 0 if the check passes, 1 if it fails, 2 on a mistake in the \
                        arguments, and 3 if Belfry could not look.")]
pub struct Args {
    /// A URL; a host, to check https://host; or host:port, to check that the port is open
    target: String,
    /// A monitor type, such as tls, dns, postgres or smtp, in place of the guess from the target
    #[arg(long = "type", value_name = "TYPE")]
    monitor_type: Option<MonitorType>,
    /// Text that the body must contain
    #[arg(long)]
    keyword: Option<String>,
    /// Any monitor setting, such as http_method=HEAD. FIELD=@FILE reads the value from a file
    #[arg(long = "set", value_name = "FIELD=VALUE")]
    fields: Vec<String>,
    /// The deadline for the whole check
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=300))]
    timeout: u64,
    /// Resolve names here, and not as the system does
    #[arg(long, value_name = "IP:PORT")]
    resolver: Option<SocketAddr>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    network: network::Args,
}

impl Args {
    pub async fn run(self) -> ExitCode {
        let settings = match self.settings() {
            Ok(settings) => settings,
            Err(mistake) => {
                eprintln!("belfry: {mistake:#}");
                return MISTAKEN.into();
            }
        };
        let mut network = self.network.network();
        if let Some(resolver) = self.resolver {
            network = Network::resolving_at(network.policy(), resolver);
        }
        let (checker, timeout) = (Checker::new(network), Duration::from_secs(self.timeout));
        let check = checker.run(&settings, timeout, Clock::system().now()).await;
        let report = match self.json {
            true => format!("{:#}\n", as_json(&settings, &check)),
            false => as_text(&settings, &check).expect("writing to a string succeeds"),
        };
        // The exit code still tells the result to a reader that has stopped reading.
        std::io::Write::write_all(&mut std::io::stdout(), report.as_bytes()).ok();
        match check.outcome {
            Outcome::Passed => ExitCode::SUCCESS,
            Outcome::Failed(_) => FAILED.into(),
            Outcome::Blind(_) => BLIND.into(),
        }
    }

    fn settings(&self) -> Result<Settings> {
        let mut fields: Map<_, _> =
            self.fields.iter().map(|it| field(it)).collect::<Result<_>>()?;
        fields.extend(self.keyword.clone().map(|keyword| ("keyword".into(), keyword.into())));
        let monitor_type = self.monitor_type.unwrap_or_else(|| match () {
            _ if fields.contains_key("keyword") => MonitorType::Keyword,
            _ if fields.contains_key("json_path") => MonitorType::JsonQuery,
            _ if Endpoint::parse(&self.target, None).is_some() => MonitorType::Tcp,
            _ => MonitorType::Http,
        });
        let takes_url = monitor_type.fields().iter().any(|name| name == "http_method");
        let scheme = if takes_url && !self.target.contains("://") { "https://" } else { "" };
        fields.insert("monitor_type".into(), monitor_type.as_str().into());
        fields.insert("target".into(), format!("{scheme}{}", self.target).into());
        let settings = Settings::parse(fields)?;
        ensure!(matches!(settings.mode(), Mode::Polled), "{monitor_type} monitors are not polled");
        Ok(settings)
    }
}

/// A field that takes text gets the value as it stands. Any other reads it as JSON.
fn field(assignment: &str) -> Result<(String, Value)> {
    let (name, value) = assignment.split_once('=').context("--set takes FIELD=VALUE")?;
    let value = match value.strip_prefix('@') {
        Some(path) => {
            let bytes = file::read(path, file::LARGEST_SETTING);
            let text = bytes.and_then(|bytes| std::io::read_to_string(bytes.as_slice()));
            text.with_context(|| format!("{name}: cannot read its file"))?.trim_end().to_owned()
        }
        None => value.to_owned(),
    };
    let types = Settings::properties().get(name).map(|schema| &schema["type"]);
    let takes_text = types.is_some_and(|types| types == "string" || types[0] == "string");
    let json = serde_json::from_str(&value).ok().filter(|_| !takes_text);
    Ok((name.to_owned(), json.unwrap_or(value.into())))
}

/// The status that a monitor without retries would get, and the reason if there is one.
fn verdict(outcome: Outcome) -> (&'static str, Option<&'static str>) {
    match outcome {
        Outcome::Passed => ("up", None),
        Outcome::Failed(cause) => ("down", Some(cause.as_str())),
        Outcome::Blind(blindness) => ("unknown", Some(blindness.as_str())),
    }
}

fn as_json(settings: &Settings, check: &Check) -> Value {
    let (status, reason) = verdict(check.outcome);
    json!({
        "monitor_type": settings.monitor_type(),
        "target": settings.target(),
        "status": status,
        "cause": check.outcome.cause(),
        "blindness": reason.filter(|_| check.outcome.cause().is_none()),
        "message": check.message,
        "status_code": check.status_code,
        "checked_at": check.at,
        "response_time_ms": check.timing.total(),
        "timing": check.timing,
        "seen": check.seen,
        "diagnosis": check.outcome.cause().map(|_| Diagnosis::of_check(check)),
    })
}

fn as_text(settings: &Settings, check: &Check) -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    let (status, reason) = verdict(check.outcome);
    let reason = reason.map_or(String::new(), |reason| format!(" ({reason})"));
    writeln!(text, "{} is {status}{reason}\n", settings.target())?;
    waterfall(&mut text, check)?;

    let certificate = check.seen.certificate.as_deref().map(|it| {
        let (verb, distance) = match it.expires_at > check.at {
            true => ("expires in", span(it.expires_at.since(check.at))),
            false => ("expired", span(check.at.since(it.expires_at)) + " ago"),
        };
        format!("{} from {}, {verb} {distance}", it.subject, it.issuer)
    });
    let body = check.detail.as_ref().and_then(|detail| detail.body.as_deref()).map(one_line);
    for (label, fact) in [
        ("status", check.status_code.map(|code| code.to_string())),
        ("address", check.seen.address.map(|address| address.to_string())),
        (check.seen.certificate.as_ref().map_or("", |it| it.kind.as_str()), certificate),
        ("redirect", check.seen.redirect.as_deref().map(str::to_owned)),
        ("server", check.seen.server.as_deref().map(str::to_owned)),
        ("body", body.map(|body| shorten(&body, LONGEST_EXCERPT).into_owned())),
    ] {
        fact.map_or(Ok(()), |fact| writeln!(text, "  {label:<12}{fact}"))?;
    }
    for verdict in check.detail.iter().flat_map(|detail| &detail.verdicts) {
        let found = verdict.found.as_ref().map_or(String::new(), |it| format!(": found {it}"));
        let label = if verdict.passed { "passed" } else { "failed" };
        writeln!(text, "  {label:<12}{}{found}", verdict.assertion)?;
    }
    match check.outcome {
        Outcome::Failed(_) => writeln!(text, "\n{}", Diagnosis::of_check(check).summary)?,
        _ if check.message.is_empty() => {}
        _ => writeln!(text, "\n{}", check.message)?,
    }
    Ok(text)
}

/// Each phase's bar starts where the one before it ended. Phases that never ran are left out.
fn waterfall(text: &mut String, check: &Check) -> std::fmt::Result {
    let broken = check.detail.as_ref().and_then(|detail| detail.phase);
    let total = check.timing.total();
    let column = |milliseconds: u32| (milliseconds * WATERFALL_WIDTH / total.max(1)) as usize;
    let mut elapsed = 0;
    for (&phase, took) in Phase::ALL.iter().zip(check.timing.phases()) {
        let (start_ms, start) = (elapsed, column(elapsed));
        elapsed += took;
        if check.status_code.is_none() && start_ms == total && Some(phase) > broken {
            continue;
        }
        let bar = "█".repeat((column(elapsed) - start).max(usize::from(took > 0)));
        let mark = if broken == Some(phase) { " failed here" } else { "" };
        let line = format!("  {phase:<9}{took:>6} ms  {:start$}{bar}{mark}", "");
        writeln!(text, "{}", line.trim_end())?;
    }
    writeln!(text, "  {:<9}{total:>6} ms\n", "total")
}
