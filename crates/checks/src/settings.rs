//! A monitor's type, target and the fields of that type. Settings that exist are valid and ready
//! to run, and what is left at its default takes no memory.

use std::fmt;
use std::sync::Arc;

use belfry_domain::{Address, Problems, problem, secret};
use belfry_net::Host;
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

use crate::catalogue::{CATALOGUE, Common};
use crate::fields::Fields;
use crate::protocol::{Prepared, Protocol};
use crate::{MonitorType, PushSchedule};

const LONGEST_TARGET: usize = 2048;

/// Cheap to clone. Flat on the wire, with its secrets masked unless they are revealed.
#[derive(Clone)]
pub struct Settings(Arc<Inner>);

struct Inner {
    monitor_type: MonitorType,
    target: Address,
    /// None when every field is at its default.
    fields: Option<Box<dyn Fields>>,
    prepared: Prepared,
    secrets: Box<[String]>,
}

/// Where a monitor's checks come from.
#[derive(Debug, Clone, Copy)]
pub enum Mode<'a> {
    /// [`Checker::run`](crate::Checker::run) makes them.
    Polled,
    Push(&'a PushSchedule),
    /// Its members' statuses.
    Group,
    /// Another monitoring system's alerts.
    External,
}

impl Settings {
    /// A null means the default. Another type's field is ignored when it is empty or at its
    /// default, so that a whole monitor can be read and written back.
    pub fn parse(mut input: Map<String, Value>) -> Result<Self, Problems> {
        let defaults = Self::defaults();
        input.retain(|name, value| {
            defaults.get(name).is_none_or(|it| it != value && !value.is_null())
        });
        let Common { monitor_type, target } = problem::parse(&input)?;
        input.retain(|name, _| name != "monitor_type" && name != "target");

        let mut problems = Problems::default();
        for (name, value) in input.iter().filter(|(name, _)| !monitor_type.fields().contains(name))
        {
            if !defaults.contains_key(name) {
                problems.add(name, "is not a known field");
            } else if !is_empty(value) {
                problems.add(name, format!("does not apply to {monitor_type} monitors"));
            }
        }
        problems.text("target", target.expose(), 0..=LONGEST_TARGET);
        let read = problems.keep((monitor_type.entry().read)(&target, &input));
        let Some((fields, prepared)) = read.filter(|_| problems.is_empty()) else {
            return Err(problems);
        };

        let fields = (!input.is_empty()).then_some(fields);
        let mut secrets = secret::secrets_of(&(&target, fields.as_deref().map(Values)));
        if let Prepared::Polled(protocol) = &prepared {
            protocol.refine_secrets(&mut secrets);
        }
        Ok(Self(Arc::new(Inner {
            monitor_type,
            target,
            fields,
            prepared,
            secrets: secrets.into(),
        })))
    }

    /// Every field of every type at its default, with `monitor_type` and `target`.
    pub fn defaults() -> &'static Map<String, Value> {
        &CATALOGUE.defaults
    }

    /// The JSON Schema of each of those fields, without references.
    pub fn properties() -> &'static Map<String, Value> {
        &CATALOGUE.properties
    }

    pub fn monitor_type(&self) -> MonitorType {
        self.0.monitor_type
    }

    pub fn target(&self) -> &Address {
        &self.0.target
    }

    /// The host that a polled monitor looks at.
    pub fn host(&self) -> Option<&Host> {
        self.protocol().map(Protocol::host)
    }

    pub fn mode(&self) -> Mode<'_> {
        match &self.0.prepared {
            Prepared::Polled(_) => Mode::Polled,
            Prepared::Push(schedule) => Mode::Push(schedule),
            Prepared::Group => Mode::Group,
            Prepared::External => Mode::External,
        }
    }

    /// Whether these settings send secrets only to parties that `old` sent them to, and no less
    /// safely. Otherwise someone who cannot read a secret could have it sent to them.
    pub fn may_keep_secrets_of(&self, old: &Self) -> bool {
        let [new, old] =
            [self, old].map(|it| it.protocol().map_or(Vec::new(), Protocol::recipients));
        new.len() == old.len() && new.iter().zip(&old).all(|(new, old)| new.succeeds(old))
    }

    /// For `#[serde(serialize_with)]` in storage: without the fields that are at their default,
    /// which are most of the bytes and most of the time to read them back.
    pub fn serialize_briefly<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.write(to, |name, value| Self::defaults()[name] != *value)
    }

    fn write<S: Serializer>(
        &self,
        to: S,
        is_wanted: fn(&str, &Value) -> bool,
    ) -> Result<S::Ok, S::Error> {
        let own = self.0.fields.as_ref().map(|fields| fields.values());
        let values = own.as_ref().unwrap_or(Self::defaults());
        let mut map = to.serialize_map(None)?;
        map.serialize_entry("monitor_type", &self.0.monitor_type)?;
        map.serialize_entry("target", &self.0.target)?;
        for name in self.0.monitor_type.fields().iter().filter(|it| is_wanted(it, &values[*it])) {
            map.serialize_entry(name, &values[name])?;
        }
        map.end()
    }

    pub(crate) fn protocol(&self) -> Option<&dyn Protocol> {
        match &self.0.prepared {
            Prepared::Polled(protocol) => Some(&**protocol),
            _ => None,
        }
    }

    pub(crate) fn secrets(&self) -> &[String] {
        &self.0.secrets
    }
}

fn is_empty(value: &Value) -> bool {
    value == ""
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(Map::is_empty)
}

struct Values<'a>(&'a dyn Fields);

impl Serialize for Values<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.values().serialize(to)
    }
}

/// Writes `monitor_type`, `target` and every field of the type.
impl Serialize for Settings {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.write(to, |_, _| true)
    }
}

impl<'de> Deserialize<'de> for Settings {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::parse(Map::deserialize(from)?).map_err(serde::de::Error::custom)
    }
}

/// Compares secrets too.
impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || secret::reveal(self) == secret::reveal(other)
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        secret::masked(self).fmt(f)
    }
}
