//! The statements that are the same for every table with an `id`.

use itertools::Itertools;
use serde::Serialize;

use crate::sql::{FromRow, Param, Record, ToSql};
use crate::{Db, Json, Result, Tx};

/// A test of a column against the ids in `$1`.
pub(crate) const LISTED: &str = "IN (SELECT value FROM json_each($1))";

impl Db {
    /// The row whose unique `column` holds `value`.
    pub(crate) async fn find<T: Record + FromRow>(
        &mut self,
        table: &str,
        column: &str,
        value: impl ToSql,
    ) -> Result<Option<T>> {
        let sql = format!("SELECT {} FROM {table} WHERE {column} = $1", T::COLUMNS);
        self.optional(&sql, params![value]).await
    }
}

impl Tx {
    /// Adds a record that has no id yet, and returns the one it gets.
    pub(crate) async fn insert<Id: FromRow, T: Record>(
        &mut self,
        table: &str,
        record: &T,
    ) -> Result<Id> {
        self.insert_one(&format!("INSERT INTO {table} ({})", T::COLUMNS), &record.values()).await
    }

    pub(crate) async fn insert_one<Id: FromRow>(
        &mut self,
        head: &str,
        values: &[Param<'_>],
    ) -> Result<Id> {
        self.one(&format!("{head} VALUES ({}) RETURNING id", places(values)), values).await
    }

    pub(crate) async fn update<T: Record>(
        &mut self,
        table: &str,
        id: impl ToSql,
        record: &T,
    ) -> Result<()> {
        let mut values = record.values();
        let (columns, places, last) = (T::COLUMNS, places(&values), values.len() + 1);
        values.push(id.to_sql());
        let sql = format!("UPDATE {table} SET ({columns}) = ({places}) WHERE id = ${last}");
        self.execute(&sql, &values).await.map(drop)
    }

    pub(crate) async fn delete(&mut self, table: &str, ids: &[impl Serialize]) -> Result<()> {
        let sql = format!("DELETE FROM {table} WHERE id IN (SELECT value FROM json_each($1))");
        self.execute(&sql, params![Json(ids)]).await.map(drop)
    }
}

/// A test of a column, and its `$1`. A list costs SQLite a temporary table, which one id is spared.
pub(crate) fn among(ids: &[impl ToSql + Serialize]) -> (&'static str, [Param<'static>; 1]) {
    match ids {
        [id] => ("= $1", row![id]),
        _ => (LISTED, row![Json(ids)]),
    }
}

/// The tail of an insert that replaces these `columns` of a row with the same `key`.
pub(crate) fn replacing(key: &str, columns: &str) -> String {
    let excluded = columns.replace(", ", ", excluded.");
    format!("ON CONFLICT ({key}) DO UPDATE SET ({columns}) = (excluded.{excluded})")
}

fn places(values: &[Param<'_>]) -> String {
    (1..=values.len()).map(|place| format!("${place}")).join(", ")
}
