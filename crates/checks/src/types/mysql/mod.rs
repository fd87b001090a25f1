//! Passes when MySQL or MariaDB takes the login and answers a query. The session is read-only, and
//! can neither run a second statement nor be asked for a local file.

mod login;
mod session;

use std::time::Duration;

use belfry_domain::{Address, Problems};
use belfry_net::{Failure, Host};

use self::session::Session;
use super::service::{self, Expectation, QueryFields, Scheme, Service, ServiceFields, ValueFields};
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol, Recipient};

const SCHEMES: [Scheme; 3] = [
    Scheme::plain("mysql", 3306),
    Scheme::plain("mariadb", 3306),
    Scheme::secure("mysql+tls", 3306),
];

struct Mysql {
    service: Service,
    query: Option<String>,
    expectation: Expectation,
}

pub(super) fn prepare(
    target: &Address,
    ((query, value), fields): &((QueryFields, ValueFields), ServiceFields),
) -> Result<Prepared, Problems> {
    let service = Service::new(target, &SCHEMES, fields)?;
    Ok(Prepared::polled(Mysql { service, query: query.prepare()?, expectation: value.prepare()? }))
}

impl Protocol for Mysql {
    fn host(&self) -> &Host {
        &self.service.location.endpoint.host
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let mut session = login::log_in(probe, &self.service).await?;
            if self.query.is_some() {
                let is_mariadb =
                    probe.seen.server.as_ref().is_some_and(|it| it.contains("MariaDB"));
                restrain(&mut session, is_mariadb, service::query_limit(probe)).await?;
            }
            let value = session.query(self.query.as_deref().unwrap_or("SELECT 1")).await?;
            service::farewell(probe, session.quit()).await;
            self.expectation.judge(probe, value.as_deref())
        })
    }

    fn recipients(&self) -> Vec<Recipient> {
        self.service.recipients()
    }
}

async fn restrain(session: &mut Session, is_mariadb: bool, limit: Duration) -> Result<(), Failure> {
    session.query("SET SESSION TRANSACTION READ ONLY").await?;
    let setting = match is_mariadb {
        true => format!("max_statement_time = {:.3}", limit.as_secs_f64()),
        false => format!("max_execution_time = {}", limit.as_millis()),
    };
    // Some servers that speak this protocol have no such limit, and are no less up for that.
    session.query(&format!("SET SESSION {setting}")).await.ok();
    Ok(())
}
