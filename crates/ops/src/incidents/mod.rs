//! Incidents and their timelines. A person who writes into the responder's incident takes it over.

mod aftermath;
mod create;
mod dated;
mod delete;
mod fields;
mod read;
mod update;
mod view;

pub use self::aftermath::{OutlinePostmortem, RetractIncident, TakeOverIncident};
pub use self::create::CreateIncident;
pub use self::dated::Dated;
pub use self::delete::{DeleteIncident, DeleteUpdate};
pub use self::fields::{AffectedChoice, severity_of};
pub use self::read::{GetIncident, IncidentOnPage, ListIncidents, ListPageIncidents, ListUpdates};
pub use self::update::{AddUpdate, EditIncident, NewUpdate, UpdateIncident};
pub use self::view::{AffectedComponent, IncidentView, UpdateView};
use crate::Entry;

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<ListIncidents>(),
        Entry::query::<ListPageIncidents>(),
        Entry::query::<GetIncident>(),
        Entry::command::<CreateIncident>(),
        Entry::command::<UpdateIncident>(),
        Entry::command::<EditIncident>(),
        Entry::command::<DeleteIncident>(),
        Entry::query::<ListUpdates>(),
        Entry::command::<AddUpdate>(),
        Entry::command::<DeleteUpdate>(),
        Entry::command::<TakeOverIncident>(),
        Entry::command::<RetractIncident>(),
        Entry::query::<OutlinePostmortem>(),
    ]
}
