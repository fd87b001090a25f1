//! Passes when PostgreSQL takes the login and answers a query. The query is one statement, in a
//! read-only transaction that is never committed.

use std::pin::pin;
use std::time::Duration;

use belfry_domain::{Address, Cause, Problems};
use belfry_net::{Failure, Host};
use futures_util::future::FusedFuture;
use futures_util::{FutureExt, TryStreamExt};
use tokio_postgres::config::SslMode;
use tokio_postgres::{Client, Config, Error, NoTls, SimpleQueryMessage};

use super::http::alongside;
use super::service::{
    self, Expectation, QueryFields, Scheme, Service, ServiceFields, ValueFields, Wire,
};
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol, Recipient};
use crate::stream::Stream;

const SCHEMES: [Scheme; 3] = [
    Scheme::plain("postgres", 5432),
    Scheme::plain("postgresql", 5432),
    Scheme::secure("postgres+tls", 5432),
];
const SSL_REQUEST: [u8; 8] = [0, 0, 0, 8, 0x04, 0xd2, 0x16, 0x2f];
/// The class of SQLSTATE codes for a login that is refused.
const INVALID_AUTHORIZATION: &str = "28";

struct Postgres {
    service: Service,
    query: Option<String>,
    expectation: Expectation,
}

pub(super) fn prepare(
    target: &Address,
    ((query, value), fields): &((QueryFields, ValueFields), ServiceFields),
) -> Result<Prepared, Problems> {
    let (target, mode) = target.expose().split_once("?sslmode=").unwrap_or((target.expose(), ""));
    let mut service = Service::new(&Address::new(target), &SCHEMES, fields)?;
    service.location.is_secure |= match mode {
        "" | "disable" => false,
        "require" | "verify-ca" | "verify-full" => true,
        _ => {
            let reason = "takes one option, sslmode: disable, require, verify-ca or verify-full";
            return Err(Problems::one("target", reason));
        }
    };
    Ok(Prepared::polled(Postgres {
        service,
        query: query.prepare()?,
        expectation: value.prepare()?,
    }))
}

impl Protocol for Postgres {
    fn host(&self) -> &Host {
        &self.service.location.endpoint.host
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let mut stream = self.open(probe).await?;
            let first_failure = stream.first_failure();
            let explain = |error| first_failure.get().cloned().unwrap_or_else(|| explain(&error));
            let connecting = self.config().connect_raw(stream, NoTls).await;
            let (client, connection) = connecting.map_err(explain)?;
            // Fused, so that a broken connection is dropped, which is how the client learns of it.
            let mut connection = pin!(connection.fuse());
            let asking = self.ask(client, service::query_limit(probe));
            let value = alongside(&mut connection, asking).await.map_err(explain)?;
            if !connection.is_terminated() {
                service::farewell(probe, connection).await;
            }
            self.expectation.judge(probe, value.as_deref())
        })
    }

    fn recipients(&self) -> Vec<Recipient> {
        self.service.recipients()
    }
}

impl Postgres {
    async fn open(&self, probe: &mut Probe<'_>) -> Result<Stream, Failure> {
        let stream = self.service.location.connect(probe).await?;
        if !self.service.location.is_secure {
            return Ok(stream);
        }
        let mut wire = Wire::new(stream);
        wire.send(&SSL_REQUEST).await?;
        match wire.exactly(1).await?[0] {
            b'S' => self.service.secure(probe, wire.into_stream()).await,
            b'N' => Err(service::no_tls()),
            _ => Err(service::not_speaking("PostgreSQL")),
        }
    }

    fn config(&self) -> Config {
        let location = &self.service.location;
        let mut config = Config::new();
        config.user(location.user_or("postgres")).password(location.password());
        // TLS, if any, is already beneath the stream.
        config.application_name("belfry").ssl_mode(SslMode::Disable);
        if !location.path.is_empty() {
            config.dbname(&location.path);
        }
        config
    }

    async fn ask(&self, client: Client, limit: Duration) -> Result<Option<String>, Error> {
        let Some(query) = &self.query else { return first_value(&client, "SELECT 1").await };
        let begin = format!("BEGIN READ ONLY; SET LOCAL statement_timeout = {}", limit.as_millis());
        client.batch_execute(&begin).await?;
        // The server prepares only a single statement, so its own parser rules out a second one.
        // Running the text afterwards gives values of every type as text.
        client.prepare(query).await?;
        let value = first_value(&client, query).await?;
        client.batch_execute("ROLLBACK").await?;
        Ok(value)
    }
}

async fn first_value(client: &Client, query: &str) -> Result<Option<String>, Error> {
    let mut messages = pin!(client.simple_query_raw(query).await?);
    let mut first = None;
    while let Some(message) = messages.try_next().await? {
        if let SimpleQueryMessage::Row(row) = message {
            first.get_or_insert_with(|| row.try_get(0).ok().flatten().map(str::to_owned));
        }
    }
    Ok(first.flatten())
}

fn explain(error: &Error) -> Failure {
    let Some(said) = error.as_db_error() else {
        return if error.is_closed() { service::hung_up() } else { Failure::of_exchange(error) };
    };
    let code = said.code().code();
    let is_login = code.starts_with(INVALID_AUTHORIZATION);
    let cause = if is_login { Cause::AuthRejected } else { Cause::ServerError };
    Failure::new(cause, format!("PostgreSQL error {code}: {}", said.message()))
}
