//! A distinct type for each kind of id, so that one cannot stand for another.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

/// Calls `$each!(Name)` for every id type.
#[macro_export]
macro_rules! for_each_id {
    ($each:ident) => {
        $each!(AuditId);
        $each!(ChannelId);
        $each!(CheckId);
        $each!(ComponentId);
        $each!(DeliveryId);
        $each!(DraftId);
        $each!(IncidentId);
        $each!(InvitationId);
        $each!(LocationId);
        $each!(MonitorId);
        $each!(OutageId);
        $each!(PageId);
        $each!(RunId);
        $each!(SectionId);
        $each!(SourceId);
        $each!(SubscriberId);
        $each!(TagId);
        $each!(TokenId);
        $each!(UpdateId);
        $each!(UserId);
        $each!(WindowId);
    };
}

macro_rules! declare {
    ($name:ident) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub i64);

        impl From<$name> for i64 {
            fn from(id: $name) -> i64 {
                id.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                match stringify!($name) {
                    // Imported events are numbered below zero, and so before Belfry's own.
                    "OutageId" => json_schema!({ "type": "integer" }),
                    _ => json_schema!({ "type": "integer", "minimum": 1 }),
                }
            }
        }
    };
}

for_each_id!(declare);
