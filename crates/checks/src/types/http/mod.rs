//! Passes when a URL answers as it should. It accepts what a browser accepts, and sends the
//! monitor's secrets only to the target's own origin.

mod assertion;
mod auth;
mod body;
mod client;
mod comparison;
mod evidence;
mod exchange;
pub(super) mod flow;
mod json_path;
mod judgement;
mod oauth;
mod place;
mod plan;
mod proxy;
mod redirects;
mod statuses;

use std::sync::{Arc, LazyLock};

use belfry_domain::{Address, Problems};
use belfry_net::{Failure, Host};
use http::{HeaderValue, StatusCode, header};

pub(super) use self::assertion::{Assertion, Expected, Source};
use self::auth::AuthFields;
pub(super) use self::auth::Login;
pub(super) use self::client::{Client, HeaderFields};
pub(super) use self::comparison::{Comparison, Operator};
use self::evidence::Evidence;
pub(super) use self::exchange::alongside;
pub(super) use self::judgement::of_status;
use self::place::Place;
use self::plan::{Plan, RequestFields};
use self::redirects::Answer;
use super::tcp::DialFields;
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol, Recipient};
use crate::security::TlsFields;

pub(super) type HttpFields = ((RequestFields, AuthFields), (DialFields, TlsFields));

/// Most monitors are a bare URL, and share this.
static PLAIN: LazyLock<Arc<Plan>> = LazyLock::new(|| {
    Arc::new(Plan::new(&HttpFields::default(), None, None).expect("the defaults are valid"))
});

struct Http {
    place: Place,
    plan: Arc<Plan>,
}

pub(super) fn prepare(target: &Address, fields: &HttpFields) -> Result<Prepared, Problems> {
    prepare_asserting(target, fields, None)
}

pub(super) fn prepare_asserting(
    target: &Address,
    fields: &HttpFields,
    assertion: Option<Assertion>,
) -> Result<Prepared, Problems> {
    let (url, place) = Place::parse("target", target.expose())?;
    let (_, (dial, _)) = fields;
    dial.family_for(&place.endpoint.host)?;
    let login = auth::Login::of_url(&url);
    let plan = if login.is_none() && assertion.is_none() && *fields == HttpFields::default() {
        PLAIN.clone()
    } else {
        Arc::new(Plan::new(fields, login, assertion)?)
    };
    Ok(Prepared::polled(Http { place, plan }))
}

impl Protocol for Http {
    fn host(&self) -> &Host {
        &self.place.endpoint.host
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let answer = match &self.plan.oauth {
                None => self.fetch(probe, None).await?,
                Some(oauth) => Box::pin(self.fetch_with_token(probe, oauth)).await?,
            };
            judgement::judge(&self.plan, &Evidence::new(&answer, probe), probe)
        })
    }

    fn recipients(&self) -> Vec<Recipient> {
        let Plan { route, oauth, headers, .. } = &*self.plan;
        let recipient =
            |role, place: &Place| route.security.recipient(role, &place.endpoint, place.is_secure);
        let mut target = recipient("target", &self.place);
        let virtual_host = headers.get(header::HOST).and_then(|host| host.to_str().ok());
        target.identity.push(virtual_host.map(str::to_owned));
        let issuer = oauth.iter().map(|oauth| recipient("issuer", &oauth.place));
        let proxy = route.proxy.iter().map(|proxy| proxy.recipient(&route.security));
        [target].into_iter().chain(issuer).chain(proxy).collect()
    }

    fn refine_secrets(&self, secrets: &mut Vec<String>) {
        self.plan.refine_secrets(secrets);
    }
}

impl Http {
    async fn fetch(
        &self,
        probe: &mut Probe<'_>,
        token: Option<HeaderValue>,
    ) -> Result<Answer, Failure> {
        redirects::follow(probe, &self.plan, &self.place, token).await
    }

    /// A kept token may have been revoked, so its refusal earns one try with a new one.
    async fn fetch_with_token(
        &self,
        probe: &mut Probe<'_>,
        oauth: &oauth::OAuth,
    ) -> Result<Answer, Failure> {
        if let Some(token) = oauth.kept(probe) {
            let answer = self.fetch(probe, Some(token)).await?;
            if answer.reply.head.status != StatusCode::UNAUTHORIZED {
                return Ok(answer);
            }
            probe.start_over();
        }
        let token = oauth.renew(probe, &self.plan.route).await?;
        probe.start_over();
        self.fetch(probe, Some(token)).await
    }
}
