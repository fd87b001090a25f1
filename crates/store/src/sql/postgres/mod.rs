//! PostgreSQL, through a small pool.

mod watch;

use std::sync::{PoisonError, RwLock};
use std::time::{Duration, Instant};

use sqlx::pool::{CloseEvent, PoolConnection};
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
/// A connection that was in use this lately is not tried first, which saves a request half its waits.
const TRUSTED_FOR: Duration = Duration::from_millis(50);

/// Starts a transaction that writes. A process that is stopped inside one holds others up for no
/// longer than this, even if it is not a node that they could evict.
macro_rules! begin_writing {
    ($($then:literal)?) => {
        concat!("BEGIN; SET LOCAL idle_in_transaction_session_timeout = '30s'" $(, "; ", $then)?)
    };
}

pub struct Pool {
    options: PgConnectOptions,
    /// Replaced when the server stops answering, since a cut link never ends a connection.
    current: RwLock<Pools>,
    /// The server's time since the epoch, at some instant. No step of this machine's clock moves it.
    clock: RwLock<(Duration, Instant)>,
}

struct Pools {
    ordinary: PgPool,
    /// One connection that is free even when all the others wait for a stopped node's locks.
    reserved: PgPool,
}

impl Pools {
    fn new(options: &PgConnectOptions) -> Self {
        Self { ordinary: lazy_pool(options, CONNECTIONS), reserved: lazy_pool(options, 1) }
    }
}

impl Pool {
    pub async fn open(url: &str, node: &str) -> Result<Self> {
        if !matches!(url.split_once("://"), Some(("postgres" | "postgresql", _))) {
            return Err(Error::UnknownDatabase);
        }
        let options = url.parse::<PgConnectOptions>()?.disable_statement_logging();
        let options = options.application_name(&application_name(node));
        let current = RwLock::new(Pools::new(&options));
        let pool = Self { options, current, clock: RwLock::new((Duration::ZERO, Instant::now())) };
        // A pool would keep trying and then report only a timeout; this names the cause.
        let mut first = pool.options.connect().await?;
        pool.compare_clocks(&mut first).await?;
        sqlx::Connection::close(first).await?;
        Ok(pool)
    }

    pub async fn connect(&self, access: Access) -> Result<Connection> {
        let pool = self.current(access);
        let kind = match access {
            Access::Read => Kind::Plain(pool.acquire().await?),
            Access::Snapshot => {
                Kind::begin(&pool, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?
            }
            Access::Durable => Kind::begin(&pool, begin_writing!()).await?,
            Access::Routine | Access::Reserved => {
                Kind::begin(&pool, begin_writing!("SET LOCAL synchronous_commit = off")).await?
            }
        };
        Ok(Connection { kind, abandoned: pool.close_event() })
    }

    /// Undoes the writes that `node` has begun, and so frees the rows that it has locked.
    pub async fn disconnect(&self, node: &str) -> Result<()> {
        let sql = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                   WHERE application_name = $1 AND datname = current_database()
                   AND usename = current_user AND backend_xid IS NOT NULL";
        let name = Param::Text(Some(application_name(node).into()));
        self.connect(Access::Reserved).await?.execute(sql, &[name]).await.map(drop)
    }

    fn current(&self, access: Access) -> PgPool {
        let pools = self.current.read().unwrap_or_else(PoisonError::into_inner);
        if access == Access::Reserved { pools.reserved.clone() } else { pools.ordinary.clone() }
    }

    /// Fails every statement that is under way. Later ones get new connections.
    fn abandon(&self) {
        let mut current = self.current.write().unwrap_or_else(PoisonError::into_inner);
        let old = std::mem::replace(&mut *current, Pools::new(&self.options));
        // The call closes a pool; its future only waits for connections that may never answer.
        drop((old.ordinary.close(), old.reserved.close()));
    }
}

fn application_name(node: &str) -> String {
    format!("belfry {node}")
}

fn lazy_pool(options: &PgConnectOptions, connections: u32) -> PgPool {
    let pool = PgPoolOptions::new().max_connections(connections).test_before_acquire(false);
    let pool = pool.before_acquire(|connection, about| {
        Box::pin(async move {
            if about.idle_for > TRUSTED_FOR {
                sqlx::Connection::ping(connection).await?;
            }
            Ok(true)
        })
    });
    pool.acquire_timeout(CONNECT_TIMEOUT).connect_lazy_with(options.clone())
}

pub struct Connection {
    kind: Kind,
    abandoned: CloseEvent,
}

enum Kind {
    Plain(PoolConnection<Postgres>),
    Transaction(Transaction<'static, Postgres>),
}

impl Connection {
    pub async fn query(&mut self, sql: &str, with: &[Param<'_>], each: Each<'_>) -> Result<()> {
        let rows = self.abandoned.do_until(self.kind.inner().fetch_all(bound(sql, with))).await??;
        rows.into_iter().try_for_each(|row| each(&mut Cursor { row, column: 0 }))
    }

    pub async fn execute(&mut self, sql: &str, with: &[Param<'_>]) -> Result<u64> {
        let done = self.abandoned.do_until(self.kind.inner().execute(bound(sql, with))).await??;
        Ok(done.rows_affected())
    }

    pub async fn run_script(&mut self, script: &str) -> Result<()> {
        let script = sqlx::raw_sql(AssertSqlSafe(script));
        self.abandoned.do_until(self.kind.inner().execute(script)).await??;
        Ok(())
    }

    pub async fn commit(mut self, is_news: bool) -> Result<()> {
        if is_news {
            self.execute(watch::NOTIFY, &[]).await?;
        }
        match self.kind {
            Kind::Plain(_) => Ok(()),
            Kind::Transaction(it) => Ok(self.abandoned.do_until(it.commit()).await??),
        }
    }
}

impl Kind {
    async fn begin(pool: &PgPool, statement: &'static str) -> Result<Self> {
        Ok(Self::Transaction(pool.close_event().do_until(pool.begin_with(statement)).await??))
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
