//! Monitors as they are configured. Every way of writing one ends in [`save`].

mod bulk;
mod definition;
mod linking;
mod read;
mod save;
mod trial;
mod view;
mod write;

use belfry_checks::Settings;
use belfry_domain::Secret;
use serde::{Deserialize, Serialize};

pub use self::bulk::BulkEdit;
pub use self::definition::MonitorFields;
pub(crate) use self::definition::{Definition, Stored, without_defaults};
pub use self::read::{GetMonitor, ListMonitorNames, ListMonitors, MonitorName};
pub(crate) use self::save::Saving;
pub use self::trial::{TestMonitor, Trial};
pub use self::view::MonitorView;
pub use self::write::{
    CreateMonitor, DeleteMonitor, PauseMonitor, ReplaceMonitor, ResumeMonitor, SetMonitorTags,
    UpdateMonitor,
};
use crate::Entry;

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<ListMonitors>(),
        Entry::query::<GetMonitor>(),
        Entry::command::<CreateMonitor>(),
        Entry::command::<UpdateMonitor>(),
        Entry::command::<ReplaceMonitor>(),
        Entry::command::<DeleteMonitor>(),
        Entry::command::<PauseMonitor>(),
        Entry::command::<ResumeMonitor>(),
        Entry::command::<SetMonitorTags>(),
        Entry::command::<BulkEdit>(),
        Entry::action::<TestMonitor>(),
    ]
}

/// The part of a monitor that is stored sealed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Private {
    #[serde(serialize_with = "Settings::serialize_briefly")]
    pub settings: Settings,
    pub push_token: Option<Secret>,
}
