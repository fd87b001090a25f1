//! The series of single monitors, with Uptime Kuma's names and labels.

use std::borrow::Cow;
use std::fmt;

use belfry_domain::Cause;
use belfry_domain::check::{Certificate, Expiring};
use belfry_domain::monitor::Status;
use belfry_domain::status::days_left;
use belfry_net::Endpoint;
use belfry_ops::health::Measure;
use belfry_ops::runtime::LatestThere;
use belfry_store::monitors::TagLink;
use itertools::Itertools;
use prometheus_client::metrics::MetricType::Gauge;

use super::{Families, Scrape};

const STATUSES: &str = "0 down, 1 up or degraded, 2 pending, 3 maintenance";
const RESPONSE_TIMES: &str = "Of the latest check in ms, or -1 without an answer";

impl Scrape {
    pub(super) fn encode_monitors(&self, out: &mut Families) -> fmt::Result {
        let mut add = |name, help, value: &dyn Fn(&Measure) -> Option<i64>| {
            let monitors = self.measures.monitors.iter();
            out.add(
                name,
                help,
                Gauge,
                monitors.filter_map(|it| value(it).map(|value| (labels(it), value))),
            )
        };
        add("monitor_status", STATUSES, &|it| number_of(it.monitor.status))?;
        add("monitor_response_time", RESPONSE_TIMES, &|it| {
            Some(it.latest.as_ref()?.response_ms.map_or(-1, i64::from))
        })?;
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

    pub(super) fn encode_monitors_by_location(&self, out: &mut Families) -> fmt::Result {
        let mut add = |name, help, value: fn(&LatestThere) -> Option<i64>| {
            let series = self.measures.monitors.iter().flat_map(|measure| {
                measure.by_location.iter().filter_map(move |(location, latest)| {
                    let mut labels = labels(measure);
                    labels.push(("monitor_location".into(), location.clone()));
                    Some((labels, value(latest)?))
                })
            });
            out.add(name, help, Gauge, series)
        };
        add("monitor_location_status", STATUSES, |it| number_of(it.status))?;
        add("monitor_location_response_time", RESPONSE_TIMES, |it| {
            Some(it.response_ms.map_or(-1, i64::from))
        })
    }
}

fn number_of(status: Status) -> Option<i64> {
    match status {
        Status::Down => Some(0),
        Status::Up | Status::Degraded => Some(1),
        Status::Pending => Some(2),
        Status::Maintenance => Some(3),
        Status::Unknown | Status::Paused => None,
    }
}

fn expiring(measure: &Measure, kind: Expiring) -> Option<&Certificate> {
    measure.latest.as_ref()?.certificate.as_deref().filter(|it| it.kind == kind)
}

/// Uptime Kuma's, with its `null` for what does not apply.
fn labels(Measure { monitor, tags, .. }: &Measure) -> Vec<(Cow<'static, str>, String)> {
    let target = Some(monitor.target.clone()).filter(|target| !target.is_empty());
    let [url, hostname, port] = match Endpoint::parse(&monitor.target, None) {
        _ if monitor.target.contains("://") => [target, None, None],
        Some(Endpoint { host, port }) => [None, Some(host.to_string()), Some(port.to_string())],
        None => [None, target, None],
    }
    .map(|value| value.unwrap_or_else(|| "null".into()));
    let own = [
        ("monitor_id", monitor.id.to_string()),
        ("monitor_name", monitor.name.clone()),
        ("monitor_type", monitor.monitor_type.clone()),
        ("monitor_url", url),
        ("monitor_hostname", hostname),
        ("monitor_port", port),
    ];
    let tags = tags.iter().filter_map(label_of).unique_by(|(name, _)| name.clone());
    let own = own.into_iter().map(|(name, value)| (name.into(), value));
    own.chain(tags.map(|(name, value)| (name.into(), value))).collect()
}

/// Uptime Kuma cuts both name and value down to what a label's name may hold. To Prometheus an
/// empty value is no label at all, so a tag without one repeats its name.
fn label_of(tag: &TagLink) -> Option<(String, String)> {
    let plain = |text: &str| {
        let kept = text.chars().filter(|it| it.is_ascii_alphanumeric() || *it == '_');
        Some(kept.skip_while(char::is_ascii_digit).collect::<String>()).filter(|it| !it.is_empty())
    };
    let is_taken = |name: &str| name.starts_with("monitor_") || name.starts_with("__");
    let name = plain(&tag.name).filter(|name| !is_taken(name))?;
    let value = tag.value.as_deref().filter(|it| !it.is_empty()).unwrap_or(&name);
    let value = plain(value).unwrap_or_else(|| value.to_owned());
    Some((name, value))
}

#[cfg(test)]
mod tests {
    use belfry_domain::id::TagId;

    use super::*;

    #[test]
    fn a_tag_becomes_a_label_unless_its_name_cannot_be_one() {
        for (name, value, expected) in [
            ("team", Some("pay-ments"), "team=payments"),
            ("1st line", None, "stline=stline"),
            ("rack", Some("007"), "rack=007"),
            ("環境", Some("prod"), ""),
            ("monitor_name", Some("other"), ""),
            ("__name__", None, ""),
        ] {
            let (name, value) = (name.into(), value.map(Into::into));
            let label = label_of(&TagLink { id: TagId(1), name, color: String::new(), value });
            assert_eq!(
                label.map(|(name, it)| format!("{name}={it}")).unwrap_or_default(),
                expected
            );
        }
    }
}
