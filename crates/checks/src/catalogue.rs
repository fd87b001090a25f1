//! What is known of each monitor type's fields, all derived from its `prepare` function.

use std::sync::LazyLock;

use belfry_domain::{Address, Problems};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::fields::{Fields, Object, properties_of};
use crate::protocol::Prepared;
use crate::{MonitorType, types};

pub(crate) static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(Catalogue::new);

pub(crate) struct Catalogue {
    entries: Vec<Entry>,
    pub properties: Object,
    pub defaults: Object,
}

/// The fields of every type.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Common {
    /// What kind of check to make.
    pub monitor_type: MonitorType,
    /// A URL for `http`, `keyword` and `json_query`; `host:port` for `tcp` and `tls`; a host for
    /// `dns` and `ping`; the alerts to match for `external`; empty for `push` and `group`. A URL
    /// also for `http_flow`, `real_browser` and `websocket`; a domain for `domain_expiry`; a
    /// container for `docker`; `host:port` or `scheme://host:port/path` for the other services.
    #[schemars(length(max = 2048))]
    pub target: Address,
}

type Reader = dyn Fn(&Address, &Object) -> Result<Read, Problems> + Send + Sync;
type Read = (Box<dyn Fields>, Prepared);

pub(crate) struct Entry {
    names: Vec<String>,
    properties: Object,
    pub read: Box<Reader>,
}

impl Entry {
    pub fn of<F: Fields>(prepare: fn(&Address, &F) -> Result<Prepared, Problems>) -> Self {
        let properties = F::properties();
        let read = move |target: &Address, input: &Object| {
            let fields = F::read(input)?;
            let prepared = prepare(target, &fields)?;
            Ok((Box::new(fields) as _, prepared))
        };
        Self { names: properties.keys().cloned().collect(), properties, read: Box::new(read) }
    }
}

impl Catalogue {
    fn new() -> Self {
        let mut entries = types::entries();
        let mut properties = properties_of::<Common>();
        entries.iter_mut().for_each(|entry| properties.append(&mut entry.properties));
        let default_of = |schema: &Value| schema["default"].clone();
        let defaults = properties.iter().map(|(name, it)| (name.clone(), default_of(it))).collect();
        Self { entries, properties, defaults }
    }
}

impl MonitorType {
    /// The names of this type's own fields, besides `monitor_type` and `target`.
    pub fn fields(self) -> &'static [String] {
        &self.entry().names
    }

    pub(crate) fn entry(self) -> &'static Entry {
        &CATALOGUE.entries[self as usize]
    }
}
