//! PostgreSQL, through a small pool.

use std::time::Duration;

use sqlx::pool::PoolConnection;
use sqlx::postgres::{PgArguments, PgConnectOptions, PgPoolOptions, PgRow};
use sqlx::query::Query;
use sqlx::{
    AssertSqlSafe, ConnectOptions, Executor, PgConnection, PgPool, Postgres, Row as _, Transaction,
    TypeInfo, ValueRef,
};

use super::{Access, Each, Param, Row, Value};
use crate::{Error, Result};

const CONNECTIONS: u32 = 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Pool(PgPool);

impl Pool {
    pub async fn open(url: &str) -> Result<Self> {
        if !matches!(url.split_once("://"), Some(("postgres" | "postgresql", _))) {
            return Err(Error::UnknownDatabase);
        }
        let options = url.parse::<PgConnectOptions>()?.disable_statement_logging();
        // The pool would keep trying and then report only a timeout; this names the cause.
        sqlx::Connection::close(options.connect().await?).await?;
        let pool = PgPoolOptions::new().max_connections(CONNECTIONS);
        Ok(Self(pool.acquire_timeout(CONNECT_TIMEOUT).connect_lazy_with(options)))
    }

    pub async fn connect(&self, access: Access) -> Result<Connection> {
        let begin = match access {
            Access::Read => return Ok(Connection::Plain(self.0.acquire().await?)),
            Access::Snapshot => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
            Access::Durable => "BEGIN",
            Access::Routine => "BEGIN; SET LOCAL synchronous_commit = off",
        };
        Ok(Connection::Transaction(self.0.begin_with(begin).await?))
    }
}

pub enum Connection {
    Plain(PoolConnection<Postgres>),
    Transaction(Transaction<'static, Postgres>),
}

impl Connection {
    pub async fn query(&mut self, sql: &str, with: &[Param<'_>], each: Each<'_>) -> Result<()> {
        let rows = self.inner().fetch_all(bound(sql, with)).await?;
        rows.into_iter().try_for_each(|row| each(&mut Cursor { row, column: 0 }))
    }

    pub async fn execute(&mut self, sql: &str, with: &[Param<'_>]) -> Result<u64> {
        Ok(self.inner().execute(bound(sql, with)).await?.rows_affected())
    }

    pub async fn run_script(&mut self, script: &str) -> Result<()> {
        self.inner().execute(sqlx::raw_sql(AssertSqlSafe(script))).await?;
        Ok(())
    }

    pub async fn commit(self) -> Result<()> {
        match self {
            Self::Plain(_) => Ok(()),
            Self::Transaction(transaction) => Ok(transaction.commit().await?),
        }
    }

    fn inner(&mut self) -> &mut PgConnection {
        match self {
            Self::Plain(connection) => connection,
            Self::Transaction(transaction) => transaction,
        }
    }
}

fn bound(sql: &str, with: &[Param<'_>]) -> Query<'static, Postgres, PgArguments> {
    with.iter().fold(sqlx::query(AssertSqlSafe(sql)), |query, param| match param {
        Param::Int(int) => query.bind(*int),
        Param::Real(real) => query.bind(*real),
        Param::Text(text) => query.bind(text.as_deref()),
        Param::Bytes(bytes) => query.bind(bytes.as_deref()),
    })
}

struct Cursor {
    row: PgRow,
    column: usize,
}

impl Row for Cursor {
    fn next_value(&mut self) -> Result<Value> {
        let (row, column) = (&self.row, self.column);
        self.column += 1;
        let raw = row.try_get_raw(column)?;
        Ok(match raw.type_info().name() {
            _ if raw.is_null() => Value::Null,
            "BOOL" => Value::Int(row.try_get::<bool, _>(column)?.into()),
            "INT4" => Value::Int(row.try_get::<i32, _>(column)?.into()),
            "INT8" => Value::Int(row.try_get(column)?),
            "FLOAT8" => Value::Real(row.try_get(column)?),
            "BYTEA" => Value::Bytes(row.try_get(column)?),
            _ => Value::Text(row.try_get(column)?),
        })
    }
}
