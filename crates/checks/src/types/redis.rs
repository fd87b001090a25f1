//! Passes when Redis takes the login and answers one command, which can only read.

use belfry_domain::{Address, Cause, Problems};
use belfry_net::{Failure, Host};
use redis::{Cmd, RedisError, Value, cmd};

use super::service::{self, Expectation, QueryFields, Scheme, Service, ServiceFields, ValueFields};
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol, Recipient};

const SCHEMES: [Scheme; 2] = [Scheme::plain("redis", 6379), Scheme::secure("rediss", 6379)];
const READING_COMMANDS: [&str; 17] = [
    "PING",
    "INFO",
    "ROLE",
    "DBSIZE",
    "EXISTS",
    "TYPE",
    "TTL",
    "GET",
    "STRLEN",
    "HGET",
    "HLEN",
    "LLEN",
    "SCARD",
    "SISMEMBER",
    "ZCARD",
    "ZSCORE",
    "XLEN",
];
const REFUSED_LOGINS: [&str; 4] = ["NOAUTH", "WRONGPASS", "NOPERM", "DENIED"];

struct Redis {
    service: Service,
    /// The login and the choice of a database, where they are needed, and then the query.
    commands: Vec<Cmd>,
    expectation: Expectation,
}

pub(super) fn prepare(
    target: &Address,
    ((query, value), fields): &((QueryFields, ValueFields), ServiceFields),
) -> Result<Prepared, Problems> {
    let service = Service::new(target, &SCHEMES, fields)?;
    let mut commands = Vec::new();
    if let Some(login) = &service.location.login {
        let user = Some(&login.user).filter(|user| !user.is_empty());
        commands.push(cmd("AUTH").arg(user).arg(&login.password).clone());
    }
    if !matches!(service.location.path.as_str(), "" | "0") {
        let database: u32 = service.location.path.parse().map_err(|_| {
            Problems::one("target", "must have a database's number as its path, or no path")
        })?;
        commands.push(cmd("SELECT").arg(database).clone());
    }
    commands.push(reading_command(query.prepare()?.as_deref().unwrap_or("PING"))?);
    Ok(Prepared::polled(Redis { service, commands, expectation: value.prepare()? }))
}

/// Each word is sent with its length, so none can start another command.
fn reading_command(query: &str) -> Result<Cmd, Problems> {
    if query.contains(['"', '\'', '\r', '\n']) {
        return Err(Problems::one("query", "must be one line of words, without quotes"));
    }
    let words: Vec<_> = query.split_whitespace().collect();
    let is_first = |name: &&str| words.first().is_some_and(|word| word.eq_ignore_ascii_case(name));
    let name = READING_COMMANDS.into_iter().find(is_first).ok_or_else(|| {
        Problems::one("query", format!("must start with one of {}", READING_COMMANDS.join(", ")))
    })?;
    Ok(cmd(name).arg(&words[1..]).clone())
}

impl Protocol for Redis {
    fn host(&self) -> &Host {
        &self.service.location.endpoint.host
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let mut stream = self.service.open(probe).await?;
            let first_failure = stream.first_failure();
            let mut decoder = Default::default();
            let mut value = None;
            for command in &self.commands {
                service::send(&mut stream, &command.get_packed_command()).await?;
                let reply = redis::parse_redis_value_async(&mut decoder, &mut stream).await;
                value = first_value(reply.and_then(Value::extract_error).map_err(|error| {
                    first_failure.get().cloned().unwrap_or_else(|| explain(&error))
                })?);
            }
            self.expectation.judge(probe, value.as_deref())
        })
    }

    fn recipients(&self) -> Vec<Recipient> {
        self.service.recipients()
    }
}

fn first_value(reply: Value) -> Option<String> {
    match reply {
        Value::Okay => Some("OK".into()),
        Value::SimpleString(text) => Some(text),
        Value::BulkString(bytes) => Some(String::from_utf8_lossy(&bytes).into_owned()),
        Value::Int(number) => Some(number.to_string()),
        Value::Array(items) => items.into_iter().next().and_then(first_value),
        _ => None,
    }
}

fn explain(error: &RedisError) -> Failure {
    let Some(code) = error.code() else {
        return if error.is_io_error() {
            service::hung_up()
        } else {
            service::not_speaking("Redis")
        };
    };
    let detail = error.detail().unwrap_or_default();
    // Before Redis 6, and for a password that is not wanted, the code is the general one.
    let is_login = REFUSED_LOGINS.contains(&code) || detail.contains("password");
    let cause = if is_login { Cause::AuthRejected } else { Cause::ServerError };
    Failure::new(cause, format!("Redis error {code}: {detail}"))
}
