//! Opening another program's SQLite file without writing to it, locking it or leaving anything
//! beside it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use itertools::Itertools;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;

use crate::fields::Fields;
use crate::{Error, Result};

/// One monitor's heartbeats lie on as many pages, and the next monitor's mostly on the same ones.
const CACHE_KIB: u32 = 32 << 10;
const MOST_COPIES: usize = 3;

pub struct Database {
    pub connection: Connection,
    tables: Vec<String>,
    _copy: Option<TempDir>,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        let path = path.canonicalize()?;
        // SQLite reads a write-ahead log only by making an index beside it.
        let (connection, copy) = if log_of(&path).exists() {
            let copy = copy(&path)?;
            (Connection::open(copy.path().join("kuma.db"))?, Some(copy))
        } else {
            let url = Url::from_file_path(&path).expect("a canonical path is absolute");
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
                | OpenFlags::SQLITE_OPEN_URI
                | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            (Connection::open_with_flags(format!("{url}?immutable=1"), flags)?, None)
        };
        connection.execute_batch(&format!(
            "PRAGMA trusted_schema = OFF; PRAGMA cache_size = -{CACHE_KIB}; BEGIN"
        ))?;
        let tables = connection
            .prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")?
            .query_map([], |row| row.get(0))?
            .try_collect()?;
        Ok(Self { connection, tables, _copy: copy })
    }

    pub fn has(&self, table: &str) -> bool {
        self.tables.iter().any(|it| it == table)
    }

    pub fn has_rows(&self, table: &str) -> Result<bool> {
        Ok(self.has(table)
            && self.connection.prepare(&format!("SELECT 1 FROM `{table}`"))?.exists([])?)
    }

    /// By ascending id.
    pub fn rows(&self, table: &str) -> Result<Vec<(u64, Fields)>> {
        if !self.has(table) {
            return Ok(Vec::new());
        }
        let mut statement =
            self.connection.prepare(&format!("SELECT * FROM `{table}` ORDER BY id"))?;
        let columns = statement.column_names().map(str::to_owned).collect_vec();
        let rows = statement.query_map([], |row| {
            let mut fields = Fields::default();
            for (index, column) in columns.iter().enumerate() {
                let value = Some(json_of(row.get_ref(index)?)).filter(|it| !it.is_null());
                fields.0.extend(value.map(|value| (column.clone(), value)));
            }
            Ok((fields.number("id").unwrap_or_default(), fields))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// A table's rows by the id in `column`.
    pub fn links(&self, table: &str, column: &str) -> Result<HashMap<u64, Vec<Fields>>> {
        let rows = self.rows(table)?.into_iter();
        Ok(rows.filter_map(|(_, mut row)| Some((row.number(column)?, row))).into_group_map())
    }
}

fn json_of(value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => json!(number),
        ValueRef::Real(number) => json!(number),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => json!(String::from_utf8_lossy(bytes)),
    }
}

fn log_of(database: &Path) -> PathBuf {
    let mut path = database.as_os_str().to_owned();
    path.push("-wal");
    path.into()
}

/// The two files belong together if the database itself was not written meanwhile.
fn copy(path: &Path) -> Result<TempDir> {
    let folder = crate::private_folder()?;
    let to = folder.path().join("kuma.db");
    let copy =
        |from: &Path, to: &Path| io::copy(&mut fs::File::open(from)?, &mut fs::File::create(to)?);
    for _ in 0..MOST_COPIES {
        let written = path.metadata()?.modified()?;
        copy(path, &to)?;
        copy(&log_of(path), &log_of(&to))?;
        if path.metadata()?.modified()? == written {
            return Ok(folder);
        }
    }
    Err(Error::Content("keeps changing while it is read; stop Uptime Kuma for a moment".into()))
}
