//! Alerts out and in. None of these operations is an MCP tool: an assistant must not be able to
//! redirect or silence what wakes a person.

pub mod channels;
pub mod deliveries;
pub mod inbound;
pub mod mutes;
pub mod open;
mod section;
mod source_section;
pub mod sources;
mod spec;

pub(crate) use self::section::Channels;
pub(crate) use self::source_section::Sources;
pub use self::spec::ChannelSpec;
use crate::Entry;

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<channels::ListProviders>(),
        Entry::query::<channels::ListChannels>(),
        Entry::command::<channels::CreateChannel>(),
        Entry::query::<channels::GetChannel>(),
        Entry::command::<channels::UpdateChannel>(),
        Entry::command::<channels::DeleteChannel>(),
        Entry::action::<deliveries::TestChannel>(),
        Entry::query::<deliveries::ListDeliveries>(),
        Entry::query::<open::ListAlerts>(),
        Entry::command::<open::Acknowledge>(),
        Entry::query::<mutes::ListMutes>(),
        Entry::command::<mutes::Mute>(),
        Entry::command::<mutes::Unmute>(),
        Entry::query::<sources::ListSources>(),
        Entry::command::<sources::CreateSource>(),
        Entry::command::<sources::ReplaceSourceToken>(),
        Entry::command::<sources::ResetSource>(),
        Entry::command::<sources::DeleteSource>(),
    ]
}
