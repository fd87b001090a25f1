//! Rust values to statement parameters, and rows back to Rust values.

use std::any::type_name;
use std::borrow::Cow;

use belfry_domain::access::{Door, Role, Scope};
use belfry_domain::incident::{Impact, ResponderMode, Severity, Stage};
use belfry_domain::monitor::Status;
use belfry_domain::{Cause, Time};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::salvage;
use crate::{Error, Result};

/// A statement's parameters: `params![id, name]`.
macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$($crate::sql::ToSql::to_sql(&$value)),*] };
}

/// One row for `insert_all`.
macro_rules! row {
    ($($value:expr),* $(,)?) => { [$($crate::sql::ToSql::to_owned_sql(&$value)),*] };
}

/// Declares a struct whose fields are a row's columns, by name and in order.
macro_rules! record {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $(#[$first_meta:meta])* $first_vis:vis $first:ident: $first_type:ty,
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty,)*
    }) => {
        #[derive(Debug, Clone, PartialEq)]
        $(#[$meta])*
        $vis struct $name {
            $(#[$first_meta])* $first_vis $first: $first_type,
            $($(#[$field_meta])* $field_vis $field: $type,)*
        }

        impl $crate::sql::Record for $name {
            const COLUMNS: &str = concat!(stringify!($first), $(", ", stringify!($field)),*);

            fn values(&self) -> Vec<$crate::sql::Param<'_>> {
                use $crate::sql::ToSql;
                vec![self.$first.to_sql(), $(self.$field.to_sql()),*]
            }
        }

        impl $crate::sql::FromRow for $name {
            fn from_row(row: &mut dyn $crate::sql::Row) -> $crate::Result<Self> {
                Ok(Self {
                    $first: $crate::sql::FromRow::from_row(row)?,
                    $($field: $crate::sql::FromRow::from_row(row)?,)*
                })
            }
        }
    };
}

/// Stores these word enums as their words.
macro_rules! stored_as_words {
    ($($name:ty),+) => {$(
        impl $crate::sql::ToSql for $name {
            fn to_sql(&self) -> $crate::sql::Param<'_> {
                $crate::sql::ToSql::to_sql(belfry_domain::word::Word::as_str(*self))
            }

            fn null() -> $crate::sql::Param<'static> {
                $crate::sql::Param::Text(None)
            }
        }

        impl $crate::sql::FromSql for $name {
            fn from_sql(value: $crate::sql::Value) -> $crate::Result<Self> {
                let word: String = $crate::sql::FromSql::from_sql(value)?;
                word.parse().map_err($crate::Error::unreadable)
            }
        }
    )+};
}

stored_as_words!(Cause, Door, Impact, ResponderMode, Role, Scope, Severity, Stage, Status);

/// A null keeps its type, because PostgreSQL prepares a statement for the types first given.
#[derive(Debug, Clone)]
pub enum Param<'a> {
    Int(Option<i64>),
    Real(Option<f64>),
    Text(Option<Cow<'a, str>>),
    Bytes(Option<Cow<'a, [u8]>>),
}

/// Backups hold these, so their order is part of that file's layout.
#[derive(Debug, Serialize, Deserialize)]
pub enum Value {
    Null,
    Int(i64),
    Real(f64),
    Text(String),
    Bytes(Vec<u8>),
}

pub trait ToSql {
    fn to_sql(&self) -> Param<'_>;

    fn null() -> Param<'static>;

    /// A parameter that outlives `self`.
    fn to_owned_sql(&self) -> Param<'static> {
        match self.to_sql() {
            Param::Int(int) => Param::Int(int),
            Param::Real(real) => Param::Real(real),
            Param::Text(text) => Param::Text(text.map(|text| text.into_owned().into())),
            Param::Bytes(bytes) => Param::Bytes(bytes.map(|bytes| bytes.into_owned().into())),
        }
    }
}

pub trait FromSql: Sized + Send {
    fn from_sql(value: Value) -> Result<Self>;
}

pub trait Row {
    fn next_value(&mut self) -> Result<Value>;
}

/// A column, or a tuple or record that takes as many columns as its parts do.
pub trait FromRow: Sized + Send {
    fn from_row(row: &mut dyn Row) -> Result<Self>;
}

pub trait Record {
    const COLUMNS: &str;

    /// In the order of `COLUMNS`.
    fn values(&self) -> Vec<Param<'_>>;
}

impl<T: FromSql> FromRow for T {
    fn from_row(row: &mut dyn Row) -> Result<Self> {
        T::from_sql(row.next_value()?)
    }
}

impl FromRow for () {
    fn from_row(_: &mut dyn Row) -> Result<Self> {
        Ok(())
    }
}

macro_rules! tuples {
    ($(($($part:ident)+))+) => {$(
        impl<$($part: FromRow),+> FromRow for ($($part),+) {
            fn from_row(row: &mut dyn Row) -> Result<Self> {
                Ok(($($part::from_row(row)?),+))
            }
        }
    )+};
}

tuples!((A B) (A B C) (A B C D) (A B C D E) (A B C D E F));

/// `$type` is written as a `Param::$kind` by `$write`, and read back by `$read`.
macro_rules! column {
    ($type:ty as $kind:ident, |$this:ident| $write:expr $(, |$stored:ident| $read:expr)?) => {
        impl ToSql for $type {
            fn to_sql(&self) -> Param<'_> {
                let $this = self;
                Param::$kind(Some($write))
            }

            fn null() -> Param<'static> {
                Param::$kind(None)
            }
        }

        $(impl FromSql for $type {
            fn from_sql(value: Value) -> Result<Self> {
                let read = if let Value::$kind($stored) = value { $read } else { None };
                read.ok_or_else(|| Error::unreadable(format!("expected {}", type_name::<Self>())))
            }
        })?
    };
}

macro_rules! integers {
    ($($type:ty),+) => {$(
        column!($type as Int, |it| (*it).try_into().unwrap_or(i64::MAX), |int| int.try_into().ok());
    )+};
}

macro_rules! id {
    ($name:ident) => {
        column!(belfry_domain::id::$name as Int, |id| id.0, |int| Some(Self(int)));
    };
}

integers!(u16, u32, u64, usize);
belfry_domain::for_each_id!(id);
column!(i64 as Int, |int| *int, |int| Some(int));
column!(bool as Int, |flag| (*flag).into(), |int| Some(int != 0));
column!(Time as Int, |time| time.millis(), |int| Some(Self::from_millis(int)));
column!(f64 as Real, |real| *real, |real| Some(real));
column!(str as Text, |text| storable(text));
column!(String as Text, |text| storable(text), |text| Some(text));
column!([u8] as Bytes, |bytes| bytes.into());
column!([u8; 32] as Bytes, |bytes| bytes.into(), |bytes| bytes.try_into().ok());
column!(Vec<u8> as Bytes, |bytes| bytes.into(), |bytes| Some(bytes));

/// PostgreSQL refuses a NUL in text, and a monitored system can send one.
fn storable(text: &str) -> Cow<'_, str> {
    if text.contains('\0') { text.replace('\0', "\u{fffd}").into() } else { text.into() }
}

impl<T: ToSql + ?Sized> ToSql for &T {
    fn to_sql(&self) -> Param<'_> {
        T::to_sql(self)
    }

    fn null() -> Param<'static> {
        T::null()
    }
}

impl<T: ToSql> ToSql for Option<T> {
    fn to_sql(&self) -> Param<'_> {
        self.as_ref().map_or(T::null(), T::to_sql)
    }

    fn null() -> Param<'static> {
        T::null()
    }
}

impl<T: FromSql> FromSql for Option<T> {
    fn from_sql(value: Value) -> Result<Self> {
        if let Value::Null = value { Ok(None) } else { T::from_sql(value).map(Some) }
    }
}

/// A value kept as JSON text. Secrets in it are stored masked; to keep one, seal it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> Param<'_> {
        let text = serde_json::to_string(&self.0).expect("stored values can be written as JSON");
        Param::Text(Some(text.into()))
    }

    fn null() -> Param<'static> {
        Param::Text(None)
    }
}

impl<T: DeserializeOwned + Send> FromSql for Json<T> {
    fn from_sql(value: Value) -> Result<Self> {
        serde_json::from_str(&String::from_sql(value)?).map(Self).map_err(Error::unreadable)
    }
}

/// JSON that a loop reads for many monitors at once. None if it is damaged.
#[derive(Debug, Clone, PartialEq)]
pub struct Salvaged<T>(pub Option<T>);

impl<T: Serialize> ToSql for Salvaged<T> {
    fn to_sql(&self) -> Param<'_> {
        Json(&self.0).to_owned_sql()
    }

    fn null() -> Param<'static> {
        Param::Text(None)
    }
}

impl<T: DeserializeOwned + Send> FromSql for Salvaged<T> {
    fn from_sql(value: Value) -> Result<Self> {
        Ok(Self(salvage(Json::from_sql(value)).map(|Json(it)| it)))
    }
}
