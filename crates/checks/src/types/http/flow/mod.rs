//! Passes when each of several requests passes in turn. They share cookies and pass values on, and
//! the operator alone decides which hosts they go to.

mod extraction;
mod step;
mod template;

use belfry_domain::{Address, Problems};
use belfry_net::Host;
use cookie_store::CookieStore;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::step::{Step, StepFields};
use self::template::Variables;
use super::{Login, Place};
use crate::fields::Group;
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol, Recipient};
use crate::types::service::ServiceFields;

const MOST_STEPS: usize = 10;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct FlowFields {
    /// Up to 10 requests, made in order. A step's path, headers and body may hold `{{name}}` for a
    /// value that an earlier step extracted, or `{{basic_auth_user}}` and `{{basic_auth_pass}}`.
    steps: Vec<StepFields>,
}

impl Group for FlowFields {}

struct Flow {
    host: Host,
    login: Variables,
    steps: Vec<Step>,
}

pub(in crate::types) fn prepare(
    target: &Address,
    (flow, (login, connection)): &(FlowFields, ServiceFields),
) -> Result<Prepared, Problems> {
    let (base, place) = Place::parse("target", target.expose())?;
    let (dial, tls) = connection;
    dial.family_for(&place.endpoint.host)?;
    tls.prepare()?;
    if !(1..=MOST_STEPS).contains(&flow.steps.len()) {
        return Err(Problems::one("steps", format!("must be from 1 to {MOST_STEPS} requests")));
    }
    let login = login.over(None)?.into_iter().flat_map(|Login { user, password }| {
        [("basic_auth_user".into(), user), ("basic_auth_pass".into(), password)]
    });
    let login: Variables = login.collect();
    let mut known = login.keys().map(|name| (name.clone(), String::new())).collect();
    let steps = flow.steps.iter().enumerate().map(|(index, fields)| {
        let step = fields.prepare(index + 1, &base, connection, &mut known);
        step.map_err(|problems| problems.under(&format!("steps[{index}]")))
    });
    let steps = steps.collect::<Result<_, _>>()?;
    Ok(Prepared::polled(Flow { host: place.endpoint.host, login, steps }))
}

impl Protocol for Flow {
    fn host(&self) -> &Host {
        &self.host
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let (mut jar, mut variables) = (CookieStore::default(), self.login.clone());
            for step in &self.steps {
                let taken = step.take(probe, &mut jar, &mut variables).await;
                taken.inspect_err(|_| probe.secrets.extend(template::as_sent(&variables)))?;
            }
            Ok(())
        })
    }

    fn recipients(&self) -> Vec<Recipient> {
        self.steps.iter().flat_map(|step| step.http.recipients()).collect()
    }

    fn refine_secrets(&self, secrets: &mut Vec<String>) {
        self.steps.iter().for_each(|step| step.http.refine_secrets(secrets));
    }
}
