//! The dialect module: one way to run a statement on either engine.
//!
//! Statements use `$1`, `$2`, … and only BIGINT, DOUBLE PRECISION, TEXT and bytes. Booleans are 0
//! and 1, times are Unix milliseconds, and a `SUM` is cast to BIGINT. A list of ids is one
//! parameter: `id IN (SELECT value FROM json_each($1))`, given as `Json(ids)`.

#[macro_use]
mod values;
mod catalogue;
mod postgres;
mod sqlite;

use std::path::PathBuf;

use itertools::Itertools;

pub use self::catalogue::quoted;
pub use self::values::{FromRow, FromSql, Json, Param, Record, Row, Salvaged, ToSql, Value};
use crate::Result;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Snapshot,
    Durable,
    Routine,
    /// As routine, and never queued behind other work.
    Reserved,
}

pub enum Pool {
    Sqlite(sqlite::Pool),
    Postgres(Box<postgres::Pool>),
}

impl Pool {
    pub fn sqlite(path: PathBuf) -> Result<Self> {
        sqlite::Pool::open(path).map(Self::Sqlite)
    }

    pub async fn postgres(url: &str, node: &str) -> Result<Self> {
        Ok(Self::Postgres(postgres::Pool::open(url, node).await?.into()))
    }

    /// The server, if the database is one that several nodes can share.
    pub fn shared(&self) -> Option<&postgres::Pool> {
        match self {
            Self::Sqlite(_) => None,
            Self::Postgres(pool) => Some(pool),
        }
    }

    /// Here and below, boxing keeps PostgreSQL's large futures out of every caller's, which are copied.
    pub async fn connect(&self, access: Access) -> Result<Connection> {
        match self {
            Self::Sqlite(pool) => pool.connect(access).await.map(Connection::Sqlite),
            Self::Postgres(pool) => Box::pin(pool.connect(access)).await.map(Connection::Postgres),
        }
    }
}

pub enum Connection {
    Sqlite(sqlite::Connection),
    Postgres(postgres::Connection),
}

impl Connection {
    pub async fn query<T: FromRow>(&mut self, sql: &str, with: &[Param<'_>]) -> Result<Vec<T>> {
        let mut found = Vec::new();
        let mut keep = |row: &mut dyn Row| T::from_row(row).map(|row| found.push(row));
        match self {
            Self::Sqlite(connection) => connection.query(sql, with, &mut keep)?,
            Self::Postgres(connection) => Box::pin(connection.query(sql, with, &mut keep)).await?,
        }
        Ok(found)
    }

    pub async fn execute(&mut self, sql: &str, with: &[Param<'_>]) -> Result<u64> {
        match self {
            Self::Sqlite(connection) => connection.execute(sql, with),
            Self::Postgres(connection) => Box::pin(connection.execute(sql, with)).await,
        }
    }

    /// Each row is `width` of the `values`.
    pub async fn insert_all<T: FromRow>(
        &mut self,
        head: &str,
        values: &[Param<'_>],
        width: usize,
        tail: &str,
    ) -> Result<Vec<T>> {
        // Only PostgreSQL has round trips to save. It gets full batches and then powers of two, so
        // that few distinct statements are prepared.
        let most = if matches!(self, Self::Postgres(_)) { 512 } else { 1 };
        let mut returned = Vec::new();
        let (mut rest, mut size, mut sql) = (values, 0, String::new());
        while !rest.is_empty() {
            if size == 0 || size * width > rest.len() {
                size = most.min(1 << (rest.len() / width).ilog2());
                let row =
                    |row| (1..=width).map(|column| format!("${}", row * width + column)).join(", ");
                sql = format!("{head} VALUES ({}) {tail}", (0..size).map(row).join("), ("));
            }
            returned.extend(self.query::<T>(&sql, &rest[..size * width]).await?);
            rest = &rest[size * width..];
        }
        Ok(returned)
    }

    /// `is_news` wakes the other nodes.
    pub async fn commit(self, is_news: bool) -> Result<()> {
        match self {
            Self::Sqlite(connection) => connection.commit().await,
            Self::Postgres(connection) => connection.commit(is_news).await,
        }
    }

    /// Ends a query whose rows this transaction is to work on, so that others take other rows.
    pub fn skipping_locked(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "",
            Self::Postgres(_) => "FOR UPDATE SKIP LOCKED",
        }
    }

    /// Ends a query whose rows must not be deleted before this transaction ends.
    pub fn keeping_rows(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "",
            Self::Postgres(_) => "FOR KEY SHARE",
        }
    }

    /// Runs a schema script.
    pub async fn define(&mut self, script: &str) -> Result<()> {
        let with = |id, bytes| script.replace("{id}", id).replace("{bytes}", bytes);
        match self {
            Self::Sqlite(connection) => {
                connection.run_script(&with("INTEGER PRIMARY KEY AUTOINCREMENT", "BLOB"))
            }
            Self::Postgres(connection) => {
                let id = "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY";
                connection.run_script(&with(id, "BYTEA")).await
            }
        }
    }

    /// Gives PostgreSQL the part of SQLite's `json_each` that statements rely on. Being strict, it
    /// is not inlined, where the planner would expect 100 ids and read whole tables to find one.
    pub async fn define_shared_functions(&mut self) -> Result<()> {
        self.on_postgres(
            "CREATE OR REPLACE FUNCTION json_each(list TEXT) RETURNS TABLE (value BIGINT) IMMUTABLE STRICT
             ROWS 10 LANGUAGE SQL AS 'SELECT json_array_elements_text(list::json)::BIGINT'",
        )
        .await
    }

    /// Waits for other transactions that have said `name`. On SQLite, being the writer already does.
    pub async fn take_turns(&mut self, name: &'static str) -> Result<()> {
        self.on_postgres(&format!("SELECT pg_advisory_xact_lock(hashtext('{name}'))")).await
    }

    async fn on_postgres(&mut self, script: &str) -> Result<()> {
        match self {
            Self::Sqlite(_) => Ok(()),
            Self::Postgres(connection) => connection.run_script(script).await,
        }
    }
}

/// Takes each row of a result in turn.
type Each<'a> = &'a mut (dyn FnMut(&mut dyn Row) -> Result<()> + Send);
