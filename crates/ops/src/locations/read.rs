//! Locations as callers see them.

use belfry_domain::Time;
use belfry_domain::id::LocationId;
use belfry_domain::location::Presence;
use belfry_store::Db;
use belfry_store::locations::Location;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{About, Found, List, Operation, Query, Reading, Result};

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Location")]
pub struct LocationView {
    pub id: LocationId,
    /// What a monitor's `locations` and a check's `location` call it.
    pub name: String,
    /// What status pages may call it. Without one, they do not name it.
    pub label: String,
    pub state: Presence,
    /// When its probe last called. Null for the server.
    pub last_seen_at: Option<Time>,
    /// Of Belfry there.
    pub version: Option<String>,
    /// False for the server, and for a location that a document made without one.
    pub has_token: bool,
    /// How many monitors it has, paused ones too.
    pub monitors: u64,
}

impl LocationView {
    pub async fn load(db: &mut Db, id: LocationId, now: Time) -> Result<Self> {
        Self::load_all(db, now).await?.into_iter().find(|it| it.id == id).found("location", id)
    }

    pub async fn load_all(db: &mut Db, now: Time) -> Result<Vec<Self>> {
        let counts = db.monitor_counts_by_location().await?;
        let view = |it: Location| Self {
            id: it.id,
            state: it.presence(now),
            last_seen_at: it.last_seen_at,
            version: it.is_server().then(|| env!("CARGO_PKG_VERSION").into()).or(it.version),
            has_token: it.digest.is_some(),
            monitors: counts.get(&it.name).copied().unwrap_or(0),
            name: it.name,
            label: it.label,
        };
        Ok(db.locations().await?.into_iter().map(view).collect())
    }
}

/// List the locations that monitors can be checked from, and whether each is online.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListLocations {}

impl Operation for ListLocations {
    const ABOUT: About = About::viewer("list_locations").get("/locations").tool();
    type Output = List<LocationView>;
}

impl Query for ListLocations {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        Ok(List::whole(LocationView::load_all(&mut cx.db, cx.now).await?))
    }
}

/// Get one location.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetLocation {
    pub id: LocationId,
}

impl Operation for GetLocation {
    const ABOUT: About = About::viewer("get_location").get("/locations/{id}");
    type Output = LocationView;
}

impl Query for GetLocation {
    async fn run(self, cx: &mut Reading<'_>) -> Result<LocationView> {
        LocationView::load(&mut cx.db, self.id, cx.now).await
    }
}
