//! One request of a flow. Whatever ends it, the failure names it.

use std::borrow::Cow;

use belfry_domain::{Address, Cause, Problems};
use belfry_net::Failure;
use cookie_store::CookieStore;
use http::{HeaderMap, HeaderValue, header};
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use tokio::time::timeout_at;
use url::Url;

use super::extraction::{Extraction, ExtractionFields};
use super::template::{Escape, Variables, fill};
use crate::fields::Optional;
use crate::probe::Probe;
use crate::security::TlsFields;
use crate::types::http::client::plan_of;
use crate::types::http::evidence::Evidence;
use crate::types::http::plan::RequestFields;
use crate::types::http::redirects::{follow_in_session, keep_cookies};
use crate::types::http::{Http, Login, Place, judgement};
use crate::types::tcp::DialFields;

const LONGEST_NAME: usize = 80;
const LONGEST_URL: usize = 2048;
const MOST_EXTRACTIONS: usize = 10;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(transform = RecursiveTransform(|schema: &mut Schema| drop(schema.remove("format"))))]
pub(super) struct StepFields {
    /// What a failure calls this step, such as `Log in`.
    #[serde(default)]
    name: Option<String>,
    /// A URL, or one relative to the target. The target itself when left out.
    #[serde(default)]
    url: Address,
    #[serde(flatten)]
    request: RequestFields,
    /// Up to 10 values to take from the reply. Each must be there.
    #[serde(default)]
    extract: Vec<ExtractionFields>,
}

pub(super) struct Step {
    title: String,
    /// Its headers and body are still templates.
    pub http: Http,
    base: Url,
    url: String,
    extractions: Vec<Extraction>,
}

impl StepFields {
    /// `known` holds the names that this step may use, and gains those that it extracts.
    pub fn prepare(
        &self,
        number: usize,
        base: &Url,
        (dial, tls): &(DialFields, TlsFields),
        known: &mut Variables,
    ) -> Result<Step, Problems> {
        let mut problems = Problems::default();
        problems.text("name", self.name.given().unwrap_or_default(), 0..=LONGEST_NAME);
        problems.text("url", self.url.expose(), 0..=LONGEST_URL);
        if self.extract.len() > MOST_EXTRACTIONS {
            problems.add("extract", format!("must be at most {MOST_EXTRACTIONS}"));
        }
        problems.into_result()?;

        let url =
            fill(self.url.expose(), known, Escape::Url).map_err(|it| Problems::one("url", it))?;
        let url = base.join(&url).map(String::from).unwrap_or_default();
        let (url, place) = Place::parse("url", &url)?;
        let mut plan = plan_of(&(&self.request, dial, tls), Login::of_url(&url))?;
        let mut extractions = Vec::new();
        for (index, fields) in self.extract.iter().enumerate() {
            let prepared = fields.prepare().map_err(|it| it.under(&format!("extract[{index}]")));
            let (extraction, presence) = prepared?;
            extractions.push(extraction);
            plan.assertions.extend(presence);
        }
        let step = Step {
            title: match self.name.given() {
                Some(name) => format!("Step {number} ({name})"),
                None => format!("Step {number} ({} {})", plan.method, place.uri.path()),
            },
            http: Http { place, plan: plan.into() },
            base: base.clone(),
            url: self.url.expose().to_owned(),
            extractions,
        };
        let others = known.keys().map(|name| (name.clone(), "1".to_owned())).collect();
        step.place(&others).map_err(|it| Problems::one("url", it))?;
        step.headers(known).map_err(|it| Problems::one("http_headers", it))?;
        step.body(known).map_err(|it| Problems::one("http_body", it))?;
        known.extend(step.extractions.iter().map(|it| (it.name.clone(), String::new())));
        Ok(step)
    }
}

impl Step {
    pub async fn take(
        &self,
        probe: &mut Probe<'_>,
        jar: &mut CookieStore,
        variables: &mut Variables,
    ) -> Result<(), Failure> {
        let result = timeout_at(probe.deadline, self.exchange(probe, jar, variables)).await;
        let result = result.unwrap_or_else(|_| Err(probe.out_of_time()));
        probe.secrets.extend(jar.iter_any().map(|cookie| cookie.value().to_owned()));
        result.map_err(|failure| failure.within(&self.title))
    }

    async fn exchange(
        &self,
        probe: &mut Probe<'_>,
        jar: &mut CookieStore,
        variables: &mut Variables,
    ) -> Result<(), Failure> {
        let unfit =
            |what| move |reason| Failure::new(Cause::WrongContent, format!("The {what} {reason}"));
        let place = self.place(variables).map_err(unfit("URL"))?;
        let headers = self.headers(variables).map_err(unfit("headers"))?;
        let body = self.body(variables).map_err(unfit("body"))?;
        let (plan, headers) = (&self.http.plan, Cow::Owned(headers));
        let answer = follow_in_session(probe, plan, &place, headers, body.into(), jar).await?;
        keep_cookies(jar, &answer.reply.head, &answer.uri);
        // Before the judgement, whose excerpt of a failed reply may hold one of the values.
        let evidence = Evidence::new(&answer, probe);
        let values: Vec<_> = self.extractions.iter().map(|it| it.value(&evidence, jar)).collect();
        probe.secrets.extend(values.iter().flatten().cloned());
        judgement::judge(plan, &evidence, probe)?;
        for (extraction, value) in self.extractions.iter().zip(values) {
            variables.insert(extraction.name.clone(), value.ok_or_else(|| extraction.missing())?);
        }
        Ok(())
    }

    fn place(&self, variables: &Variables) -> Result<Place, String> {
        let url = self.base.join(&fill(&self.url, variables, Escape::Url)?).ok();
        let origin = |uri: &http::Uri| (uri.scheme().cloned(), uri.authority().cloned());
        let place = url.as_ref().and_then(Place::of);
        (place.filter(|place| origin(&place.uri) == origin(&self.http.place.uri)))
            .ok_or_else(|| "may hold values in its path and query only".into())
    }

    fn headers(&self, variables: &Variables) -> Result<HeaderMap, String> {
        let mut headers = self.http.plan.headers.clone();
        for value in headers.values_mut() {
            let filled = fill(&String::from_utf8_lossy(value.as_bytes()), variables, Escape::None)?;
            *value = HeaderValue::try_from(filled).map_err(|_| "would hold a line break")?;
        }
        Ok(headers)
    }

    fn body(&self, variables: &Variables) -> Result<String, String> {
        let plan = &self.http.plan;
        let content_type = plan.headers.get(header::CONTENT_TYPE).and_then(|it| it.to_str().ok());
        fill(&String::from_utf8_lossy(&plan.body), variables, Escape::of_body(content_type))
    }
}
