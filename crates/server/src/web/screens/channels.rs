//! Alert channels, each with its log of deliveries. A channel's fields come from its provider.

use askama::Template;
use axum::Router;
use axum::extract::Path;
use axum::routing::get;
use belfry_domain::id::ChannelId;
use belfry_domain::monitor::Status;
use belfry_domain::word::Word;
use belfry_notify::Kind as Provider;
use belfry_ops::alerts::channels::{
    ChannelView, CreateChannel, DeleteChannel, GetChannel, ListChannels, UpdateChannel,
};
use belfry_ops::alerts::deliveries::{DeliveryView, ListDeliveries, TestChannel};
use belfry_ops::{Limit, Operation, Ops};
use serde_json::json;

use super::first_steps::FirstSteps;
use super::form;
use super::pieces::Tabs;
use crate::web::buttons::{button, button_to, refusal};
use crate::web::form::{Field, Fields, Form, FormScreen, Kind, object};
use crate::web::guard::Outcome;
use crate::web::notice::Notice;
use crate::web::show::{Count, Markup, Moment, State, state};
use crate::web::visit::Visit;

const UNTESTED: &str = "save without a test";
const TESTED: &str = "The test message was delivered.";

pub fn routes() -> Router<Ops> {
    Router::new()
        .route("/channels", get(list))
        .route("/channels/new", form(add))
        .route("/channels/{id}", get(channel))
        .route("/channels/{id}/edit", form(edit))
        .route("/channels/{id}/test", button::<TestChannel>(TESTED))
        .route(
            "/channels/{id}/delete",
            button_to::<DeleteChannel>("channels", "The channel is deleted."),
        )
}

pub fn tabs(visit: &Visit) -> Tabs {
    Tabs::new(visit, [("Channels", "channels"), ("Sources", "sources")])
}

fn service(channel: &ChannelView) -> &'static str {
    channel.kind.label()
}

fn standing(channel: &ChannelView) -> Markup {
    match channel {
        ChannelView { active: false, .. } => state(Status::Paused, "off"),
        _ if channel.health.failing_since.is_some() => state(Status::Down, "failing"),
        _ if channel.health.last_sent_at.is_some() => state(Status::Up, "working"),
        _ => state(Status::Unknown, "no alerts yet"),
    }
}

#[derive(Template)]
#[template(path = "web/channels.html")]
struct Channels<'a> {
    visit: &'a Visit,
    channels: Vec<ChannelView>,
}

async fn list(visit: Visit) -> Outcome {
    let mut channels = visit.query(ListChannels::default()).await?.data;
    channels.sort_by_key(|channel| channel.health.failing_since.is_none());
    visit.show("Alert channels", &Channels { visit: &visit, channels }).await
}

#[derive(Template)]
#[template(path = "web/channel.html")]
struct ChannelScreen<'a> {
    visit: &'a Visit,
    channel: &'a ChannelView,
    deliveries: Vec<DeliveryView>,
    more: Option<String>,
    first_steps: Option<FirstSteps>,
}

async fn channel(Path(id): Path<ChannelId>, visit: Visit) -> Outcome {
    let channel = visit.query(GetChannel { id }).await?;
    let log = visit
        .query(ListDeliveries { id, state: None, limit: Limit::default(), cursor: visit.cursor() })
        .await?;
    let (more, first_steps) = (visit.more(&log.next_cursor), FirstSteps::remaining(&visit).await?);
    let screen =
        ChannelScreen { visit: &visit, channel: &channel, deliveries: log.data, more, first_steps };
    visit.show(&channel.name, &screen).await
}

/// A provider's optional fields are folded away. Both parts are read as the one `config`.
fn fields(provider: Provider) -> Fields {
    let mut config = Fields::of_schema(provider.schema().as_value());
    config.0.sort_by_key(|field| !field.is_required);
    let config = config.folding("More settings", |it| !it.is_required);
    Fields::of::<CreateChannel>()
        .only(&["name", "config", "is_default", "apply_existing", "urgent_only", "active"])
        .with("config", |it| it.shown_as(Kind::Object(config)))
        .with("is_default", |it| it.labelled("Use it for new monitors").helped(""))
        .with("apply_existing", |it| it.labelled("Add it to every monitor there is").helped(""))
        .with("active", |it| Field { default: true.into(), ..it })
        .with("urgent_only", |it| {
            let it = it.helped("Spare it slowness, certificates, drafts and notices.");
            Field { default: false.into(), ..it }
        })
        .folding("More settings", |it| it.is_among(&["urgent_only", "active"]))
}

async fn add(visit: Visit) -> Outcome {
    visit.require::<CreateChannel>()?;
    let provider = visit.chosen("kind", &json!({})).unwrap_or(Provider::Webhook);
    let providers = Provider::ALL.iter().map(|it| (json!(it), it.label().to_owned())).collect();
    let choice = Field::new("kind", "Service", Kind::One(providers))
        .helped(&provider.describe().description);
    let own = fields(provider)
        .without(&["urgent_only", "active"])
        .with("name", |it| it.like(provider.label()));
    let is_first = visit.query(ListChannels::default()).await?.data.is_empty();
    let initial = json!({ "kind": provider, "is_default": is_first, "apply_existing": is_first });
    let form = Form::new(
        &visit,
        Fields(vec![choice.redrawing()]).and(own.0),
        &initial,
        "Save and send a test",
    );
    let mut form = form.with_button(UNTESTED, "Only save");
    if form.is_submitted() || form.was_sent_by(UNTESTED) {
        let name =
            Some(form.text("name")).filter(|name| !name.is_empty()).unwrap_or(provider.label());
        let mut input = form.input(json!({ "name": name }));
        input["config"]
            .as_object_mut()
            .into_iter()
            .for_each(|it| it.retain(|_, value| !value.is_null()));
        if let Some(made) = form.keep(visit.call(CreateChannel::ABOUT, input).await)? {
            let notice = match form.is_submitted() {
                true => {
                    match visit.call(TestChannel::ABOUT, object(json!({ "id": made["id"] }))).await
                    {
                        Ok(_) => Notice::good(TESTED),
                        Err(error) => refusal(error)?,
                    }
                }
                false => Notice::good("Saved."),
            };
            return Ok(visit.tell(&format!("channels/{}", made["id"]), notice));
        }
    }
    FormScreen::new(&form, "New alert channel", ("Alerts", "channels")).show(&visit).await
}

async fn edit(Path(id): Path<ChannelId>, visit: Visit) -> Outcome {
    let (channel, here) = (visit.query(GetChannel { id }).await?, format!("channels/{id}"));
    let mut form = Form::new(&visit, fields(channel.kind), &channel, "Save");
    if form.submit::<UpdateChannel>(&visit, json!({ "id": id })).await?.is_some() {
        return Ok(visit.done(&here, "Saved."));
    }
    FormScreen::new(
        &form,
        &format!("Edit the {} channel", channel.kind.label()),
        (&channel.name, &here),
    )
    .deleting(
        Some(format!("{here}/delete")),
        "Delete this channel, with the alerts that wait for it?",
    )
    .show(&visit)
    .await
}
