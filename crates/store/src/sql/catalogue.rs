//! What a database says of itself, and moving whole tables out of it and into it.

use itertools::Itertools;

use super::{Connection, Param, Row, Value};
use crate::Result;

/// Bounds the memory that reading a table from PostgreSQL takes.
const ROWS_AT_ONCE: usize = 256;

pub struct Column {
    pub name: String,
    null: Param<'static>,
}

impl Column {
    pub fn param(&self, value: Value) -> Param<'static> {
        match value {
            Value::Null => self.null.clone(),
            Value::Int(int) => Param::Int(Some(int)),
            Value::Real(real) => Param::Real(Some(real)),
            Value::Text(text) => Param::Text(Some(text.into())),
            Value::Bytes(bytes) => Param::Bytes(Some(bytes.into())),
        }
    }
}

/// The statements that make PostgreSQL enforce its foreign keys again.
#[must_use]
pub struct Unenforced(String);

pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

impl Connection {
    /// Oldest first, and whoever made them.
    pub async fn tables(&mut self) -> Result<Vec<String>> {
        let sql = self.choose(
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'
             ORDER BY rowid",
            "SELECT relname::TEXT FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
             WHERE relkind = 'r' AND nspname = current_schema() ORDER BY pg_class.oid",
        );
        self.query(sql, params![]).await
    }

    pub async fn columns(&mut self, table: &str) -> Result<Vec<Column>> {
        let sql = self.choose(
            "SELECT name, lower(type) FROM pragma_table_info($1) ORDER BY cid",
            "SELECT attname::TEXT, atttypid::REGTYPE::TEXT FROM pg_attribute
             WHERE attrelid = to_regclass(quote_ident($1)) AND attnum > 0 AND NOT attisdropped
             ORDER BY attnum",
        );
        let column = |(name, kind): (String, String)| {
            let null = match kind.as_str() {
                "text" => Param::Text(None),
                "blob" | "bytea" => Param::Bytes(None),
                "double precision" => Param::Real(None),
                _ => Param::Int(None),
            };
            Column { name, null }
        };
        Ok(self.query(sql, params![table]).await?.into_iter().map(column).collect())
    }

    /// The last id that the table has given out, although its row may be gone; 0 for none.
    pub async fn last_id(&mut self, table: &str) -> Result<i64> {
        let sql = self.choose(
            "SELECT seq FROM sqlite_sequence WHERE name = $1",
            "SELECT pg_sequence_last_value(pg_get_serial_sequence(quote_ident($1), attname))
             FROM pg_attribute WHERE attrelid = to_regclass(quote_ident($1)) AND attidentity <> ''",
        );
        Ok(self.query::<Option<i64>>(sql, params![table]).await?.pop().flatten().unwrap_or(0))
    }

    /// Has a new table give out ids after `last`.
    pub async fn skip_ids(&mut self, table: &str, last: i64) -> Result<()> {
        let statements = self.choose::<&[&str]>(
            &[
                "DELETE FROM sqlite_sequence WHERE name = $1",
                "INSERT INTO sqlite_sequence VALUES ($1, $2)",
            ],
            &["SELECT setval(pg_get_serial_sequence(quote_ident($1), 'id'), $2)"],
        );
        for sql in statements.iter().filter(|_| last > 0) {
            self.execute(sql, params![table, last]).await?;
        }
        Ok(())
    }

    /// Hands over each row of a table in turn. Call it in a transaction.
    pub async fn scan(
        &mut self,
        table: &str,
        columns: &[String],
        mut take: impl FnMut(Vec<Value>) -> Result<()> + Send,
    ) -> Result<()> {
        let (table, list) = (quoted(table), columns.iter().map(|it| quoted(it)).join(", "));
        let select = format!("SELECT {list} FROM {table}");
        let mut each =
            |row: &mut dyn Row| take(columns.iter().map(|_| row.next_value()).try_collect()?);
        let connection = match self {
            Self::Sqlite(connection) => return connection.query(&select, &[], &mut each),
            Self::Postgres(connection) => connection,
        };
        // The cursor is named after the table, since a prepared FETCH keeps its first columns.
        connection.run_script(&format!("DECLARE {table} NO SCROLL CURSOR FOR {select}")).await?;
        let (fetch, mut fetched) = (format!("FETCH {ROWS_AT_ONCE} FROM {table}"), ROWS_AT_ONCE);
        while fetched == ROWS_AT_ONCE {
            fetched = 0;
            let mut counted = |row: &mut dyn Row| each(row).map(|()| fetched += 1);
            connection.query(&fetch, &[], &mut counted).await?;
        }
        connection.run_script(&format!("CLOSE {table}")).await
    }

    /// `tables` are given oldest first.
    pub async fn drop_tables(&mut self, tables: &[String]) -> Result<()> {
        let between = self.choose("; DROP TABLE ", ", ");
        let tables = tables.iter().rev().map(|table| quoted(table)).join(between);
        self.define(&format!("DROP TABLE {tables}")).await
    }

    /// Lets this transaction fill `tables` in any order. SQLite checks their references when it
    /// commits, and PostgreSQL in [`Self::enforce_references`].
    pub async fn suspend_references(&mut self, tables: &[String]) -> Result<Unenforced> {
        let mut restoring = String::new();
        if let Self::Sqlite(connection) = self {
            connection.run_script("PRAGMA defer_foreign_keys = ON")?;
            return Ok(Unenforced(restoring));
        }
        let sql = "SELECT quote_ident(conname), pg_get_constraintdef(oid) FROM pg_constraint
                   WHERE contype = 'f' AND conrelid = to_regclass($1)";
        for table in tables.iter().map(|table| quoted(table)) {
            for (name, rule) in self.query::<(String, String)>(sql, params![table]).await? {
                self.on_postgres(&format!("ALTER TABLE {table} DROP CONSTRAINT {name}")).await?;
                restoring += &format!("ALTER TABLE {table} ADD CONSTRAINT {name} {rule};");
            }
            restoring += &format!("ANALYZE {table};");
        }
        Ok(Unenforced(restoring))
    }

    pub async fn enforce_references(&mut self, Unenforced(script): Unenforced) -> Result<()> {
        self.on_postgres(&script).await
    }

    fn choose<T>(&self, sqlite: T, postgres: T) -> T {
        if matches!(self, Self::Sqlite(_)) { sqlite } else { postgres }
    }
}
