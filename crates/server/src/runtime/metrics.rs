//! `/metrics`: Belfry's own series, and Uptime Kuma's so that its dashboards keep working.

use std::fmt;
use std::time::Duration;

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use belfry_domain::access::Door;
use belfry_domain::check::{Certificate, Expiring};
use belfry_domain::monitor::Status;
use belfry_domain::status::{Trouble, days_left};
use belfry_domain::word::Word;
use belfry_domain::{Cause, Time};
use belfry_net::Endpoint;
use belfry_ops::health::{Measure, Measures};
use belfry_ops::runtime::Throughput;
use belfry_ops::{Error, Ops};
use http::header::{CONTENT_TYPE, WWW_AUTHENTICATE};
use http::{HeaderMap, StatusCode};
use itertools::Itertools;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeLabelSet, NoLabelSet, text};
use prometheus_client::metrics::MetricType::{self, Counter, Gauge, Histogram};
use prometheus_client::registry::Registry;

use crate::bearer;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub async fn serve(State(ops): State<Ops>, headers: HeaderMap) -> Response {
    let scrape = async {
        // Uptime Kuma is scraped with a Basic login, whose password is the token.
        let token = bearer::token_or_password(&headers).ok_or(Error::Unauthorized)?;
        let actor = ops.authenticate(&token, Door::Rest).await?;
        Ok(Scrape { measures: ops.measures(&actor).await?, now: ops.clock.now() })
    };
    match scrape.await {
        Ok(scrape) => {
            let (mut registry, mut body) = (Registry::default(), String::new());
            registry.register_collector(Box::new(scrape));
            text::encode(&mut body, &registry).expect("writing to a string does not fail");
            ([(CONTENT_TYPE, OPEN_METRICS)], body).into_response()
        }
        Err(error @ Error::Unauthorized) => {
            let challenge = [(WWW_AUTHENTICATE, bearer::CHALLENGE)];
            (StatusCode::UNAUTHORIZED, challenge, error.to_string()).into_response()
        }
        Err(error) => {
            tracing::error!(%error, "could not read the metrics");
            StatusCode::INTERNAL_SERVER_ERROR.into_response()
        }
    }
}

#[derive(Debug)]
struct Scrape {
    measures: Measures,
    now: Time,
}

impl Collector for Scrape {
    fn encode(&self, encoder: DescriptorEncoder) -> fmt::Result {
        let mut out = Families(encoder);
        self.encode_engine(&mut out)?;
        self.encode_channels(&mut out)?;
        self.encode_monitors(&mut out)
    }
}

impl Scrape {
    fn encode_engine(&self, out: &mut Families) -> fmt::Result {
        let Measures { vitals, troubles, monitors, .. } = &self.measures;
        let Throughput { passed, failed, blind, running, delays, total_delay } = &vitals.throughput;
        let outcomes = [("passed", passed), ("failed", failed), ("blind", blind)];
        let outcomes = outcomes.map(|(outcome, count)| ([("outcome", outcome)], *count as i64));
        out.add("belfry_checks", "Scheduled checks that finished", Counter, outcomes)?;
        out.single("belfry_checks_running", "Checks that are running", *running as i64)?;
        out.single(
            "belfry_checking",
            "1 on the node that runs the checks",
            vitals.is_checking.into(),
        )?;

        let bound = |bound: Duration| {
            if bound == Duration::MAX { f64::INFINITY } else { bound.as_secs_f64() }
        };
        let buckets =
            Throughput::DELAYS.map(|it| (bound(it), delays.get(&it).copied().unwrap_or(0)));
        let help = "How long after it was due each check started";
        (out.0.encode_descriptor("belfry_check_delay_seconds", help, None, Histogram)?)
            .encode_histogram::<NoLabelSet>(
            total_delay.as_secs_f64(),
            delays.values().sum(),
            &buckets,
            None,
        )?;

        let counts = monitors.iter().counts_by(|it| it.monitor.status);
        let count = |it: &Status| {
            ([("status", it.as_str())], counts.get(it).map_or(0, |count| *count as i64))
        };
        out.add(
            "belfry_monitors",
            "Monitors with each status",
            Gauge,
            Status::ALL.iter().map(count),
        )?;
        let is_open = |it: &Trouble| {
            ([("kind", it.as_str())], troubles.iter().any(|open| open.kind == *it).into())
        };
        out.add(
            "belfry_trouble",
            "1 while Belfry has this trouble",
            Gauge,
            Trouble::ALL.iter().map(is_open),
        )?;
        let healthy = vitals.loops.iter().map(|it| ([("loop", it.name)], it.is_healthy.into()));
        out.add(
            "belfry_loop_healthy",
            "0 while a loop is stalled or keeps failing",
            Gauge,
            healthy,
        )?;
        let restarts = vitals.loops.iter().map(|it| ([("loop", it.name)], it.restarts as i64));
        out.add("belfry_loop_restarts", "Times that a loop was started again", Counter, restarts)
    }

    fn encode_channels(&self, out: &mut Families) -> fmt::Result {
        let families = [
            ("belfry_alerts_queued", "Alerts waiting to be sent", Gauge),
            ("belfry_alerts_sent", "Alerts delivered", Counter),
            ("belfry_alerts_failed", "Alerts given up on", Counter),
            ("belfry_alert_attempts_failed", "Attempts at delivery that failed", Counter),
            ("belfry_channel_failing", "1 while a channel's last attempt failed", Gauge),
        ];
        for (index, (name, help, kind)) in families.into_iter().enumerate() {
            let series = self.measures.channels.iter().map(|it| {
                let is_failing = it.failing_since.is_some().into();
                let values = [it.queued, it.sent, it.failed, it.failed_attempts, is_failing];
                ([("channel", &it.name), ("kind", &it.kind)], values[index] as i64)
            });
            out.add(name, help, kind, series)?;
        }
        Ok(())
    }

    fn encode_monitors(&self, out: &mut Families) -> fmt::Result {
        let mut add = |name, help, value: &dyn Fn(&Measure) -> Option<i64>| {
            let monitors = self.measures.monitors.iter();
            out.add(
                name,
                help,
                Gauge,
                monitors.filter_map(|it| value(it).map(|value| (labels(it), value))),
            )
        };
        add(
            "monitor_status",
            "0 down, 1 up or degraded, 2 pending, 3 maintenance",
            &|it| match it.monitor.status {
                Status::Down => Some(0),
                Status::Up | Status::Degraded => Some(1),
                Status::Pending => Some(2),
                Status::Maintenance => Some(3),
                Status::Unknown | Status::Paused => None,
            },
        )?;
        add(
            "monitor_response_time",
            "Of the latest check in ms, or -1 without an answer",
            &|it| Some(it.latest.as_ref()?.response_ms.map_or(-1, i64::from)),
        )?;
        add("monitor_cert_days_remaining", "Whole days until the certificate expires", &|it| {
            Some(days_left(expiring(it, Expiring::Certificate)?, self.now))
        })?;
        add("monitor_domain_days_remaining", "Whole days until the registration ends", &|it| {
            Some(days_left(expiring(it, Expiring::Domain)?, self.now))
        })?;
        add("monitor_cert_is_valid", "0 when the certificate has expired or was refused", &|it| {
            use Cause::{TlsExpired, TlsNameMismatch, TlsUntrusted};
            let latest = it.latest.as_ref()?;
            let was_refused =
                matches!(latest.cause, Some(TlsExpired | TlsNameMismatch | TlsUntrusted));
            Some(
                (self.now < expiring(it, Expiring::Certificate)?.expires_at && !was_refused).into(),
            )
        })
    }
}

fn expiring(measure: &Measure, kind: Expiring) -> Option<&Certificate> {
    measure.latest.as_ref()?.certificate.as_deref().filter(|it| it.kind == kind)
}

/// Uptime Kuma's, with its `null` for what does not apply.
fn labels(Measure { monitor, .. }: &Measure) -> impl EncodeLabelSet + use<> {
    let target = Some(monitor.target.clone()).filter(|target| !target.is_empty());
    let [url, hostname, port] = match Endpoint::parse(&monitor.target, None) {
        _ if monitor.target.contains("://") => [target, None, None],
        Some(Endpoint { host, port }) => [None, Some(host.to_string()), Some(port.to_string())],
        None => [None, target, None],
    }
    .map(|value| value.unwrap_or_else(|| "null".into()));
    [
        ("monitor_id", monitor.id.to_string()),
        ("monitor_name", monitor.name.clone()),
        ("monitor_type", monitor.monitor_type.clone()),
        ("monitor_url", url),
        ("monitor_hostname", hostname),
        ("monitor_port", port),
    ]
}

struct Families<'a>(DescriptorEncoder<'a>);

impl Families<'_> {
    fn add(
        &mut self,
        name: &str,
        help: &str,
        kind: MetricType,
        series: impl IntoIterator<Item = (impl EncodeLabelSet, i64)>,
    ) -> fmt::Result {
        let mut family = self.0.encode_descriptor(name, help, None, kind)?;
        series.into_iter().try_for_each(|(labels, value)| {
            let mut series = family.encode_family(&labels)?;
            match kind {
                Counter => series.encode_counter::<NoLabelSet, _, u64>(&value.unsigned_abs(), None),
                _ => series.encode_gauge(&value),
            }
        })
    }

    fn single(&mut self, name: &str, help: &str, value: i64) -> fmt::Result {
        self.0.encode_descriptor(name, help, None, Gauge)?.encode_gauge(&value)
    }
}
