//! Passes while a domain's registration stands, as its registry tells over RDAP. Registries limit
//! requests and have outages of their own, so a good answer is kept for a while.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use belfry_domain::check::{Certificate, Expiring};
use belfry_domain::text::{printable, span};
use belfry_domain::time::{DAY, HOUR};
use belfry_domain::{Address, Cause, Problems, Time};
use belfry_net::{Clock, Failure, Host};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::http::Client;
use crate::fields::Group;
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol, Recipient};
use crate::security::TlsFields;

/// It redirects to the registry that IANA lists for the name.
const DEFAULT_SERVER: &str = "https://rdap.org";
const FRESH_FOR: Duration = HOUR;
const USABLE_FOR: Duration = DAY.saturating_mul(3);
const LONGEST_REGISTRAR: usize = 200;
/// The statuses of RFC 8056 in which a domain does not resolve.
const WITHDRAWN: [&str; 4] = ["client hold", "server hold", "redemption period", "pending delete"];

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct RdapFields {
    /// The base URL of the RDAP server to ask. When null, `https://rdap.org`, which redirects to
    /// the domain's registry.
    rdap_url: Option<Address>,
}

impl Group for RdapFields {}

struct Domain {
    name: Host,
    client: Client,
    /// The latest answer, if it was good, and when it came.
    kept: Mutex<Option<(Time, Arc<Certificate>)>>,
}

pub(super) fn prepare(
    target: &Address,
    (rdap, tls): &(RdapFields, TlsFields),
) -> Result<Prepared, Problems> {
    let name = Host::parse(target.expose().trim_end_matches('.'));
    let name = name.filter(|host| matches!(host, Host::Name(name) if name.contains('.')));
    let name = name.ok_or_else(|| {
        Problems::one("target", "must be a registered domain, such as example.com")
    })?;
    let server = rdap.rdap_url.as_ref().filter(|url| !url.is_empty());
    let server = server.map_or(DEFAULT_SERVER, Address::expose).trim_end_matches('/');
    let client = Client::for_json(("rdap_url", &format!("{server}/domain/{name}")), &[tls])?
        .sending(&[("accept", "application/rdap+json, application/json")]);
    Ok(Prepared::polled(Domain { name, client, kept: Mutex::default() }))
}

impl Protocol for Domain {
    fn host(&self) -> &Host {
        &self.name
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let now = Clock::system().now();
            if self.recall(probe, now, FRESH_FOR).is_some() {
                return Ok(());
            }
            let deadline = probe.deadline;
            let answer = tokio::time::timeout_at(deadline, self.client.json(probe)).await;
            let answer = answer.unwrap_or_else(|_| Err(probe.out_of_time()));
            // The registry's address and certificate are not the domain's.
            probe.seen = Default::default();
            match (answer, probe.status_code.take()) {
                (Ok(record), _) => self.judge(probe, &record, now),
                (Err(_), Some(404)) => {
                    self.keep(None);
                    let message = format!(
                        "No registry knows {}: it has lapsed, is a subdomain, or is under a \
                         top-level domain without RDAP",
                        self.name
                    );
                    Err(Failure::new(Cause::Reported, message))
                }
                (Err(failure), _) => {
                    let failure = failure.within("Asking the registry");
                    let Some(age) = self.recall(probe, now, USABLE_FOR) else {
                        return Err(failure.on_the_way());
                    };
                    probe.note += &format!(", as of {} ago. {failure}", span(age));
                    Ok(())
                }
            }
        })
    }

    fn recipients(&self) -> Vec<Recipient> {
        self.client.recipients()
    }

    fn refine_secrets(&self, secrets: &mut Vec<String>) {
        self.client.refine_secrets(secrets);
    }
}

impl Domain {
    fn judge(&self, probe: &mut Probe<'_>, record: &Value, now: Time) -> Result<(), Failure> {
        self.keep(None);
        let expires_at = expiration(record).ok_or_else(|| {
            Failure::new(Cause::WrongContent, "The registry publishes no expiry date")
        })?;
        let registration = Arc::new(Certificate {
            kind: Expiring::Domain,
            subject: self.name.to_string(),
            issuer: registrar(record).unwrap_or_else(|| "an unnamed registrar".into()),
            expires_at,
            fingerprint: String::new(),
        });
        show(probe, &registration);
        let mut statuses = items(&record["status"]).filter_map(Value::as_str);
        let what = match statuses.find(|status| WITHDRAWN.contains(status)) {
            _ if expires_at <= now => format!("expired at {expires_at}"),
            Some(status) => format!("is withdrawn by its registry: {status}"),
            None => {
                self.keep(Some((now, registration)));
                return Ok(());
            }
        };
        Err(Failure::new(Cause::Reported, format!("{} {what}", self.name)))
    }

    fn keep(&self, answer: Option<(Time, Arc<Certificate>)>) {
        *self.kept.lock().unwrap_or_else(PoisonError::into_inner) = answer;
    }

    /// Shows the kept answer and returns its age, if it is young enough and still holds.
    fn recall(&self, probe: &mut Probe<'_>, now: Time, within: Duration) -> Option<Duration> {
        let (at, registration) =
            self.kept.lock().unwrap_or_else(PoisonError::into_inner).clone()?;
        let age =
            Some(now.since(at)).filter(|age| *age < within && now < registration.expires_at)?;
        show(probe, &registration);
        Some(age)
    }
}

fn show(probe: &mut Probe<'_>, registration: &Arc<Certificate>) {
    probe.note = format!("Registered until {}", registration.expires_at);
    probe.seen.certificate = Some(registration.clone());
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn expiration(record: &Value) -> Option<Time> {
    let event = items(&record["events"]).find(|event| event["eventAction"] == "expiration")?;
    event["eventDate"].as_str()?.parse().ok()
}

/// The formatted name on the registrar's card, as RFC 7095 writes one.
fn registrar(record: &Value) -> Option<String> {
    let is_registrar = |entity: &&Value| items(&entity["roles"]).any(|role| role == "registrar");
    let card = &items(&record["entities"]).find(is_registrar)?["vcardArray"][1];
    let name = items(card).find(|line| line[0] == "fn")?[3].as_str()?;
    Some(printable(name, LONGEST_REGISTRAR))
}

#[cfg(test)]
mod tests {
    use belfry_net::{Network, Policy};
    use serde_json::json;
    use tokio::net::TcpSocket;
    use tokio::time::Instant;

    use super::*;
    use crate::Checker;

    #[tokio::test]
    async fn an_old_answer_outlasts_the_registry_s_outage_for_three_days_unless_it_expires() {
        let closed = TcpSocket::new_v4().unwrap();
        closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let url = format!("http://{}", closed.local_addr().unwrap());
        let (checker, now) = (Checker::new(Network::new(Policy::default())), Clock::system().now());
        for (age, expires_at, passes) in
            [(DAY, now + DAY, true), (DAY * 4, now + DAY, false), (DAY, now - HOUR, false)]
        {
            let client = Client::for_json(("", &url), &[json!({})]).unwrap();
            let domain = Domain { name: Host::parse("a.test").unwrap(), client, kept: None.into() };
            let mut probe = Probe::new(&checker, Instant::now() + HOUR);
            let record =
                json!({ "events": [{ "eventAction": "expiration", "eventDate": expires_at }] });
            domain.judge(&mut probe, &record, now - age).unwrap();
            assert_eq!(domain.check(&mut probe).await.is_ok(), passes, "{age:?} {expires_at}");
            assert_eq!(probe.note.contains("as of 1 d ago. Asking the registry"), passes);
        }
    }
}
