//! Channels, what each has been told, and the outbox that tells them.

mod channels;
mod lanes;
mod log;
mod outbox;
mod sources;
mod watches;

use belfry_domain::alert::Style;
use belfry_domain::alert::inbound::SourceKind;
use belfry_domain::word_enum;

pub use self::channels::{Channel, ChannelFields};
pub use self::lanes::{Lane, LaneId, Queued, Wanted};
pub use self::log::{ChannelHealth, Delivery};
pub use self::sources::Source;
pub use self::watches::{Mute, Watched, WatchedMonitor};

word_enum! {
    pub enum DeliveryState {
        Queued = "queued",
        Sent = "sent",
        /// Refused for good, or tried for a day.
        Failed = "failed",
        /// Never tried: a recovery whose alert failed, or what its channel could not take.
        Dropped = "dropped",
    }
}

stored_as_words!(DeliveryState, SourceKind, Style);
