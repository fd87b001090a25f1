//! Settings in, one check out. Nothing here knows of schedules or storage.

mod catalogue;
mod checker;
mod fields;
mod probe;
mod protocol;
mod security;
mod settings;
mod stream;
mod types;

pub use checker::Checker;
pub use settings::{Mode, Settings};
pub use types::MonitorType;
pub use types::push::PushSchedule;
