//! `/metrics`: Belfry's own series, and Uptime Kuma's so that its dashboards keep working.

mod monitors;

use std::fmt;
use std::time::Duration;

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use belfry_domain::Time;
use belfry_domain::access::Door;
use belfry_domain::location::Presence;
use belfry_domain::monitor::Status;
use belfry_domain::status::Trouble;
use belfry_domain::word::Word;
use belfry_ops::health::Measures;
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
        self.encode_locations(&mut out)?;
        self.encode_monitors(&mut out)?;
        self.encode_monitors_by_location(&mut out)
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
            "belfry_recording",
            "1 on the node that decides statuses",
            vitals.is_recording.into(),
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

    fn encode_locations(&self, out: &mut Families) -> fmt::Result {
        let probes = self.measures.locations.iter().filter(|it| !it.is_server());
        let online = probes.map(|it| {
            ([("location", &it.name)], (it.presence(self.now) == Presence::Online).into())
        });
        out.add("belfry_location_online", "0 while its probe is not heard from", Gauge, online)
    }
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
