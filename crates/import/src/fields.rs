//! An object or a row of another tool's. Reading a field takes it away, so what remains at the end
//! is what was not understood.

use itertools::Itertools;
use serde_json::{Map, Value};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Fields(pub Map<String, Value>);

impl Fields {
    pub fn of(value: Value) -> Self {
        if let Value::Object(fields) = value { Self(fields) } else { Self::default() }
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.0.contains_key(*name))
    }

    pub fn take(&mut self, name: &str) -> Value {
        self.0.shift_remove(name).unwrap_or_default()
    }

    /// For those that change nothing that Belfry does.
    pub fn ignore(&mut self, names: &[&str]) {
        self.0.retain(|name, _| !names.contains(&name.as_str()));
    }

    /// A field that `read` makes nothing of stays.
    pub fn read<T>(&mut self, name: &str, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let value = read(&text_of(self.0.get(name)?)?)?;
        self.take(name);
        Some(value)
    }

    pub fn text(&mut self, name: &str) -> Option<String> {
        self.read(name, |text| Some(text.to_owned())).filter(|text| !text.trim().is_empty())
    }

    /// Rounded up.
    pub fn number(&mut self, name: &str) -> Option<u64> {
        let number = |text: &str| text.trim().parse::<f64>().ok().filter(|it| *it >= 0.0);
        self.read(name, number).map(|number| number.ceil() as u64)
    }

    pub fn flag(&mut self, name: &str) -> Option<bool> {
        self.read(name, |text| match text.trim().to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        })
    }

    pub fn is_on(&mut self, name: &str) -> bool {
        self.flag(name) == Some(true)
    }

    pub fn part(&mut self, name: &str) -> Self {
        match self.0.get(name) {
            Some(Value::Object(_)) => Self::of(self.take(name)),
            _ => Self::default(),
        }
    }

    /// One value stands for a list of it.
    pub fn list(&mut self, name: &str) -> Vec<Value> {
        match self.take(name) {
            Value::Null => Vec::new(),
            Value::Array(items) => items,
            one => vec![one],
        }
    }

    pub fn parts(&mut self, name: &str) -> Vec<Self> {
        self.list(name).into_iter().map(Self::of).collect()
    }

    pub fn texts(&mut self, name: &str) -> Vec<String> {
        self.list(name).iter().map(|it| text_of(it).unwrap_or_else(|| it.to_string())).collect()
    }

    /// Reads a field that holds JSON as text, so that it can be taken as any other.
    pub fn unpack(&mut self, name: &str) -> &mut Self {
        if let Some(value) = self.read(name, |text| serde_json::from_str(text).ok()) {
            self.0.insert(name.into(), value);
        }
        self
    }

    /// The names of those that remain and say anything.
    pub fn rest(&self) -> Option<String> {
        let said = self.0.iter().filter(|(_, value)| !is_blank(value));
        Some(said.map(|(name, _)| format!("`{name}`")).join(", ")).filter(|it| !it.is_empty())
    }
}

pub fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        _ => false,
    }
}
