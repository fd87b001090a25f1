//! Opening the store, and the ways to read and write it.

use std::fs::File;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::sync::Arc;

use belfry_domain::Secret;
use tokio::sync::watch;

use crate::data_dir::{DataDir, KEY_FILE};
use crate::migrations::{MIGRATIONS, migrate};
use crate::sealing::Key;
use crate::sql::{Access, Connection, FromRow, Param, Pool};
use crate::{Error, Result, Sequence};

#[derive(Debug, Clone)]
pub struct Options {
    pub data_dir: PathBuf,
    /// PostgreSQL; without it, SQLite in `data_dir`.
    pub database_url: Option<Secret>,
    /// 64 hex digits; without it, a key file in `data_dir`.
    pub secret_key: Option<Secret>,
}

#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    pool: Pool,
    key: Key,
    data_dir: DataDir,
    node: String,
    sequence: watch::Sender<Sequence>,
    nudged: watch::Sender<()>,
}

impl Store {
    /// Creates or migrates the database. Any number of processes may have it open.
    pub async fn open(options: &Options) -> Result<Self> {
        let store = Self::attach(options).await?;
        migrate(&store, MIGRATIONS).await?;
        store.catch_up().await?;
        Ok(store)
    }

    /// Opens the database as it is, whatever it holds.
    pub(crate) async fn attach(options: &Options) -> Result<Self> {
        let data_dir = DataDir::open(&options.data_dir)?;
        let key = match &options.secret_key {
            Some(key) => Key::parse(key.expose())?,
            None => Key::parse(&data_dir.random_once(KEY_FILE, 32)?)?,
        };
        let node = data_dir.random_once("node", 8)?;
        let pool = match &options.database_url {
            Some(url) => Pool::postgres(url.expose(), &node).await?,
            None => Pool::sqlite(data_dir.database()?)?,
        };
        let (sequence, nudged) = <_>::default();
        Ok(Self(Arc::new(Shared { pool, key, data_dir, node, sequence, nudged })))
    }

    /// Makes this the only running process with this data directory, for as long as the file is
    /// kept. Leases are held in the directory's name, so that process may take back its own.
    pub fn occupy(&self) -> Result<File> {
        self.0.data_dir.lock()
    }

    /// Each statement sees what is committed when it runs. Readers never wait for a writer.
    pub async fn read(&self) -> Result<Db> {
        self.connect(Access::Read).await
    }

    /// All statements see the same moment.
    pub async fn snapshot(&self) -> Result<Db> {
        self.connect(Access::Snapshot).await
    }

    /// A transaction that is on disk when its commit returns, and wakes nobody.
    ///
    /// SQLite has one writer, so never start a transaction while holding another, nor wait for the
    /// network inside one.
    pub async fn write(&self) -> Result<Tx> {
        self.connect(Access::Durable).await.map(Tx::on)
    }

    /// A transaction that a power cut may undo, for what is cheap to lose.
    pub async fn write_routine(&self) -> Result<Tx> {
        self.connect(Access::Routine).await.map(Tx::on)
    }

    pub(crate) async fn write_reserved(&self) -> Result<Tx> {
        self.connect(Access::Reserved).await.map(Tx::on)
    }

    async fn connect(&self, access: Access) -> Result<Db> {
        Ok(Db { sql: self.0.pool.connect(access).await?, store: self.clone() })
    }

    pub(crate) fn key(&self) -> &Key {
        &self.0.key
    }

    pub(crate) fn data_dir(&self) -> &DataDir {
        &self.0.data_dir
    }

    /// What this process is called among those that share the database.
    pub fn node(&self) -> &str {
        &self.0.node
    }

    pub(crate) fn sequence(&self) -> &watch::Sender<Sequence> {
        &self.0.sequence
    }

    pub(crate) fn nudged(&self) -> &watch::Sender<()> {
        &self.0.nudged
    }

    pub(crate) fn pool(&self) -> &Pool {
        &self.0.pool
    }
}

/// A connection to read with. Keep it briefly: PostgreSQL's are pooled.
pub struct Db {
    pub(crate) sql: Connection,
    store: Store,
}

impl Db {
    pub fn store(&self) -> &Store {
        &self.store
    }

    pub(crate) async fn all<T: FromRow>(
        &mut self,
        sql: &str,
        with: &[Param<'_>],
    ) -> Result<Vec<T>> {
        self.sql.query(sql, with).await
    }

    pub(crate) async fn optional<T: FromRow>(
        &mut self,
        sql: &str,
        with: &[Param<'_>],
    ) -> Result<Option<T>> {
        Ok(self.all(sql, with).await?.into_iter().next())
    }

    pub(crate) async fn one<T: FromRow>(&mut self, sql: &str, with: &[Param<'_>]) -> Result<T> {
        self.optional(sql, with).await?.ok_or_else(|| Error::unreadable("a row is missing"))
    }
}

/// A transaction. Dropping it undoes it.
pub struct Tx {
    db: Db,
    /// Where this transaction moves the change sequence, if it does.
    pub(crate) sequence: Option<Sequence>,
    pub(crate) has_nudged: bool,
}

impl Tx {
    fn on(db: Db) -> Self {
        Self { db, sequence: None, has_nudged: false }
    }

    pub async fn commit(self) -> Result<()> {
        let Db { sql, store } = self.db;
        sql.commit(self.sequence.is_some() || self.has_nudged).await?;
        if self.has_nudged {
            store.nudged().send_replace(());
        }
        if let Some(sequence) = self.sequence {
            store.reached(sequence);
        }
        Ok(())
    }

    /// Returns how many rows changed.
    pub(crate) async fn execute(&mut self, sql: &str, with: &[Param<'_>]) -> Result<u64> {
        self.sql.execute(sql, with).await
    }

    /// Runs `{head} VALUES (…), … {tail}` over any number of rows, in few round trips. `T` is `()`
    /// unless the tail has a `RETURNING`, whose rows come in no promised order.
    pub(crate) async fn insert_all<T: FromRow, const N: usize>(
        &mut self,
        head: &str,
        rows: Vec<[Param<'_>; N]>,
        tail: &str,
    ) -> Result<Vec<T>> {
        self.sql.insert_all(head, rows.as_flattened(), N, tail).await
    }
}

impl Deref for Tx {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.db
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut Db {
        &mut self.db
    }
}
