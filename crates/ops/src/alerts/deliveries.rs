//! Trying a channel, and reading what it was sent.

use belfry_domain::Time;
use belfry_domain::alert::{Alert, Event};
use belfry_domain::id::{ChannelId, DeliveryId, MonitorId};
use belfry_net::random;
use belfry_notify::{Message, Sender};
use belfry_store::Json;
use belfry_store::alerts::{Delivery, DeliveryState};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::settings::Settings;
use crate::{
    About, Action, Actor, Cursor, Done, Error, Found, Limit, List, Operation, Ops, Query, Reading,
    Result,
};

/// Send a test message now, and fail with the service's reason if it is not accepted. On a paging
/// service it opens a page of the lowest urgency, for you to close.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct TestChannel {
    pub id: ChannelId,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Tested {
    pub ok: bool,
}

impl Operation for TestChannel {
    const ABOUT: About = About::editor("test_channel").post("/notification-channels/{id}/test");
    type Output = Tested;
}

impl Action for TestChannel {
    async fn run(self, ops: &Ops, _: &Actor) -> Result<Done<Tested>> {
        let mut db = ops.store.read().await?;
        let channel = db.channel(self.id).await?.found("channel", self.id)?.fields;
        let public_url = Settings::load(&mut db).await?.public_url;
        drop(db);

        let id = format!("test_{}", random::token(16));
        let text = format!("Alerts for the channel \"{}\" will arrive here.", channel.name);
        let alert = Alert::notice(Event::Test, &id, "A test from Belfry", text, ops.clock.now());
        let message = Message::new(id, &[alert], public_url.as_deref());
        let sender = Sender::new(ops.network.clone(), ops.clock.clone());
        let sent = sender.alert(&ops.store.unseal(&channel.sealed)?, &message).await;
        sent.map_err(|error| Error::Upstream(format!("the test was not delivered: {error}")))?;
        Ok(Done::new(Tested { ok: true }, format!("tested the channel \"{}\"", channel.name))
            .on(self.id))
    }
}

/// List a channel's alerts of the last 30 days, newest first, with what became of each.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListDeliveries {
    pub id: ChannelId,
    /// Only those in this state.
    pub state: Option<DeliveryState>,
    #[serde(default)]
    pub limit: Limit,
    pub cursor: Option<Cursor>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Delivery")]
pub struct DeliveryView {
    pub id: DeliveryId,
    pub event: Event,
    pub monitor_id: Option<MonitorId>,
    pub summary: String,
    pub state: DeliveryState,
    pub attempts: u32,
    /// Why its latest attempt failed, or why it was dropped.
    pub error: Option<String>,
    pub queued_at: Time,
    pub finished_at: Option<Time>,
}

impl Operation for ListDeliveries {
    const ABOUT: About =
        About::viewer("list_deliveries").get("/notification-channels/{id}/deliveries");
    type Output = List<DeliveryView>;
}

impl Query for ListDeliveries {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        cx.db.channel(self.id).await?.found("channel", self.id)?;
        let slice = self.limit.after(self.cursor);
        let rows = cx.db.deliveries(self.id, self.state, slice).await?;
        Ok(
            List::new(rows, slice, |row| row.id).map(|row| {
                let Delivery {
                    id,
                    state,
                    queued_at,
                    finished_at,
                    attempts,
                    error,
                    alert: Json(alert),
                } = row;
                let (event, summary) = (alert.event, alert.summary());
                let monitor_id = alert.monitor().map(|monitor| monitor.id);
                DeliveryView {
                    id,
                    event,
                    monitor_id,
                    summary,
                    state,
                    attempts,
                    error,
                    queued_at,
                    finished_at,
                }
            }),
        )
    }
}
