//! SQLite in WAL mode: one writer, and readers that never wait for it.
//!
//! Statements run on the calling thread, since most take microseconds and a hop to another thread
//! costs more than that. What can wait for a lock or the disk, beginning and committing, does not.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::types::{Assign, ValueRef};
use rusqlite::{CachedStatement, ToSql};
use tokio::sync::OwnedMutexGuard;

use super::{Access, Each, Param, Row, Value};
use crate::{Error, Result};

/// How long to wait for another process's transaction.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const IDLE_READERS: usize = 4;

type Readers = Arc<Mutex<Vec<rusqlite::Connection>>>;

pub struct Pool {
    path: PathBuf,
    readers: Readers,
    writer: Arc<tokio::sync::Mutex<rusqlite::Connection>>,
}

impl Pool {
    pub fn open(path: PathBuf) -> Result<Self> {
        let pragmas = "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON;
                       PRAGMA journal_size_limit = 16777216; PRAGMA temp_store = MEMORY";
        let writer = Arc::new(open(&path, pragmas)?.into());
        Ok(Self { path, readers: Readers::default(), writer })
    }

    pub async fn connect(&self, access: Access) -> Result<Connection> {
        let begin = match access {
            Access::Read => return self.reader(),
            Access::Snapshot => {
                let mut reader = self.reader()?;
                return reader.execute("BEGIN", &[]).map(|_| reader);
            }
            Access::Durable => "PRAGMA synchronous = FULL; BEGIN IMMEDIATE",
            Access::Routine | Access::Reserved => "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE",
        };
        // The time in the queue counts, or each of the writers in it would wait the whole time.
        let asked_at = Instant::now();
        let writer = self.writer.clone().lock_owned().await;
        writer.busy_timeout(BUSY_TIMEOUT.saturating_sub(asked_at.elapsed()))?;
        Connection::Writer(writer).run_aside(begin).await
    }

    fn reader(&self) -> Result<Connection> {
        let idle = self.readers.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let reader = match idle {
            Some(reader) => reader,
            None => open(&self.path, "PRAGMA query_only = ON; PRAGMA cache_size = -1024")?,
        };
        Ok(Connection::Reader(Some(reader), self.readers.clone()))
    }
}

fn open(path: &Path, pragmas: &str) -> Result<rusqlite::Connection> {
    let connection = rusqlite::Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(64);
    connection.execute_batch(pragmas)?;
    Ok(connection)
}

pub enum Connection {
    Reader(Option<rusqlite::Connection>, Readers),
    Writer(OwnedMutexGuard<rusqlite::Connection>),
}

impl Connection {
    pub fn query(&mut self, sql: &str, with: &[Param<'_>], each: Each<'_>) -> Result<()> {
        let mut statement = self.bound(sql, with)?;
        let mut rows = statement.raw_query();
        while let Some(row) = rows.next()? {
            each(&mut Cursor { row, column: 0 })?;
        }
        Ok(())
    }

    pub fn execute(&mut self, sql: &str, with: &[Param<'_>]) -> Result<u64> {
        Ok(self.bound(sql, with)?.raw_execute()? as u64)
    }

    pub fn run_script(&mut self, script: &str) -> Result<()> {
        Ok(self.inner().execute_batch(script)?)
    }

    pub async fn commit(self) -> Result<()> {
        self.run_aside("COMMIT").await.map(drop)
    }

    async fn run_aside(mut self, script: &'static str) -> Result<Self> {
        let run = move || self.run_script(script).map(|()| self);
        tokio::task::spawn_blocking(run).await.map_err(Error::unreadable)?
    }

    fn bound(&self, sql: &str, with: &[Param<'_>]) -> Result<CachedStatement<'_>> {
        let mut statement = self.inner().prepare_cached(sql)?;
        // To SQLite `$2` is a name, and takes its place by where it first appears.
        for place in 1..=statement.parameter_count() {
            let number = statement.parameter_name(place).and_then(|name| name[1..].parse().ok());
            let param = number.and_then(|number: usize| with.get(number.checked_sub(1)?));
            let param = param.ok_or(rusqlite::Error::InvalidParameterCount(with.len(), place))?;
            statement.raw_bind_parameter(place, param)?;
        }
        Ok(statement)
    }

    fn inner(&self) -> &rusqlite::Connection {
        match self {
            Self::Reader(reader, _) => reader.as_ref().expect("only dropping takes the reader"),
            Self::Writer(writer) => writer,
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if !self.inner().is_autocommit()
            && let Err(error) = self.execute("ROLLBACK", &[])
        {
            tracing::error!(%error, "could not undo a transaction");
        } else if let Self::Reader(reader, idle) = self {
            let mut idle = idle.lock().unwrap_or_else(PoisonError::into_inner);
            if idle.len() < IDLE_READERS {
                idle.extend(reader.take());
            }
        }
    }
}

impl ToSql for Param<'_> {
    fn to_sql(&self, place: Assign) -> rusqlite::Result<()> {
        let value = match self {
            Param::Int(int) => int.map(ValueRef::Integer),
            Param::Real(real) => real.map(ValueRef::Real),
            Param::Text(text) => text.as_deref().map(ValueRef::from),
            Param::Bytes(bytes) => bytes.as_deref().map(ValueRef::Blob),
        };
        value.unwrap_or(ValueRef::Null).to_sql(place)
    }
}

struct Cursor<'a> {
    row: &'a rusqlite::Row<'a>,
    column: usize,
}

impl Row for Cursor<'_> {
    fn next_value(&mut self) -> Result<Value> {
        self.column += 1;
        Ok(match self.row.get_ref(self.column - 1)? {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(int) => Value::Int(int),
            ValueRef::Real(real) => Value::Real(real),
            ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text).into_owned()),
            ValueRef::Blob(bytes) => Value::Bytes(bytes.to_vec()),
        })
    }
}
