//! HTTP as the means of another monitor type, with the same route, headers and care for secrets.

use std::collections::BTreeMap;
use std::sync::Arc;

use belfry_domain::check::Phase;
use belfry_domain::{Problems, Secret, secret};
use belfry_net::{Failure, Host};
use http::{HeaderMap, HeaderValue, Uri};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::body::{Appetite, Ending};
use super::evidence::Evidence;
use super::exchange::{Request, Wanted, over_http1};
use super::plan::Plan;
use super::redirects::Answer;
use super::{Assertion, Http, HttpFields, Login, Operator, Place, Source, judgement, of_status};
use crate::fields::{Fields, Group};
use crate::probe::Probe;
use crate::protocol::{Protocol, Recipient};
use crate::stream::Stream;

const WHOLE: Wanted = Wanted { appetite: Appetite::Whole, follows_redirects: false };

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct HeaderFields {
    /// Up to 50 request headers, by name. Their values are secret.
    http_headers: Option<BTreeMap<String, Secret>>,
}

impl Group for HeaderFields {}

pub(crate) struct Client(Http);

impl Client {
    /// `groups` is a list of objects, which between them hold fields of an `http` monitor. `field`
    /// is where `url` came from, and `login` overrules one in it.
    pub fn new(
        (field, url): (&str, &str),
        login: Option<Login>,
        groups: &impl Serialize,
    ) -> Result<Self, Problems> {
        let (url, place) = Place::parse(field, url)?;
        let plan = plan_of(groups, login.or_else(|| Login::of_url(&url)))?;
        Ok(Self(Http { place, plan: plan.into() }))
    }

    /// One whose reply must be JSON.
    pub fn for_json((field, url): (&str, &str), groups: &impl Serialize) -> Result<Self, Problems> {
        let (url, place) = Place::parse(field, url)?;
        let mut plan = plan_of(groups, Login::of_url(&url))?;
        let whole = Assertion::new(Source::Json, ("", Some("$")), Operator::Exists, ("", None))?;
        plan.assertions.push(whole);
        Ok(Self(Http { place, plan: plan.into() }))
    }

    /// With headers that the protocol demands.
    pub fn sending(mut self, headers: &[(&'static str, &'static str)]) -> Self {
        let plan = Arc::get_mut(&mut self.0.plan).expect("a client's plan is its own");
        for &(name, value) in headers {
            plan.headers.insert(name, HeaderValue::from_static(value));
        }
        self
    }

    pub fn host(&self) -> &Host {
        self.0.host()
    }

    pub fn uri(&self) -> &Uri {
        &self.0.place.uri
    }

    pub fn headers(&self) -> &HeaderMap {
        &self.0.plan.headers
    }

    pub fn recipients(&self) -> Vec<Recipient> {
        self.0.recipients()
    }

    pub fn refine_secrets(&self, secrets: &mut Vec<String>) {
        self.0.refine_secrets(secrets);
    }

    pub async fn json(&self, probe: &mut Probe<'_>) -> Result<Value, Failure> {
        let answer = self.0.fetch(probe, None).await?;
        self.json_of(probe, &answer)
    }

    /// A connection to the URL's host, for a protocol that takes over from HTTP/1.1.
    pub async fn open(&self, probe: &mut Probe<'_>) -> Result<Stream, Failure> {
        let (Place { endpoint, is_secure, .. }, route) = (&self.0.place, &self.0.plan.route);
        let mut stream = Stream::new(probe.connect(endpoint, route.family).await?);
        if *is_secure {
            let securing = probe.secure(stream, &route.security.tls, &endpoint.host, &[]);
            stream = Stream::new(securing.await?);
        }
        probe.enter(Phase::Ttfb);
        Ok(stream)
    }

    /// Asks over a connection that is already made.
    pub async fn json_over(&self, probe: &mut Probe<'_>, stream: Stream) -> Result<Value, Failure> {
        let reply = over_http1(probe, stream, self.request(&[]).for_http1(false), WHOLE).await?;
        self.json_of(probe, &Answer { reply, uri: self.uri().clone() })
    }

    /// The reply's headers with its trailers, and its body. No redirect is followed.
    pub async fn call(
        &self,
        probe: &mut Probe<'_>,
        body: &[u8],
    ) -> Result<(HeaderMap, Vec<u8>), Failure> {
        let reply = self.0.plan.route.exchange(probe, self.request(body), WHOLE).await?;
        if !reply.head.status.is_success() {
            probe.enter(None);
            return Err(of_status(reply.head.status));
        }
        if let Ending::Broken(failure) = reply.ending {
            return Err(failure);
        }
        let mut headers = reply.head.headers;
        headers.extend(reply.trailers.map(|trailers| *trailers).unwrap_or_default());
        Ok((headers, reply.bytes))
    }

    fn request(&self, body: &[u8]) -> Request<'_> {
        let Http { place, plan } = &self.0;
        Request {
            place,
            method: plan.method.clone(),
            headers: plan.headers.clone(),
            body: body.to_vec().into(),
            version: plan.route.version,
            is_trusted: true,
        }
    }

    fn json_of(&self, probe: &mut Probe<'_>, answer: &Answer) -> Result<Value, Failure> {
        let evidence = Evidence::new(answer, probe);
        judgement::judge(&self.0.plan, &evidence, probe)?;
        Ok(evidence.json().clone().unwrap_or_default())
    }
}

pub(super) fn plan_of(groups: &impl Serialize, login: Option<Login>) -> Result<Plan, Problems> {
    let groups: Vec<crate::fields::Object> =
        serde_json::from_value(secret::reveal(groups)).expect("a list of objects");
    Plan::new(&HttpFields::read(&groups.into_iter().flatten().collect())?, login, None)
}
