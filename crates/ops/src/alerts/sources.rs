//! Other monitoring systems that send their alerts here. A source's token is shown once.

use std::collections::BTreeMap;

use belfry_domain::alert::inbound::SourceKind;
use belfry_domain::id::SourceId;
use belfry_domain::{Problems, Time};
use belfry_net::random;
use belfry_store::alerts::Source;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::inbound;
use crate::settings::Settings;
use crate::{About, Command, Done, Error, Found, List, Operation, Query, Reading, Result, Writing};

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "AlertSource")]
pub struct SourceView {
    pub id: SourceId,
    pub name: String,
    pub kind: SourceKind,
    pub created_at: Time,
    pub last_heard_at: Option<Time>,
    /// The labels of its latest alert that was about no monitor.
    pub last_unmatched: Option<BTreeMap<String, String>>,
}

impl From<Source> for SourceView {
    fn from(Source { id, name, kind, created_at, last_heard_at, last_unmatched }: Source) -> Self {
        let last_unmatched = last_unmatched.map(|labels| labels.0);
        Self { id, name, kind, created_at, last_heard_at, last_unmatched }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct NewAlertSource {
    #[serde(flatten)]
    pub view: SourceView,
    /// It can never be read again.
    pub token: String,
    /// Where to send alerts, with the token in it. A path alone until `public_url` is set.
    pub url: String,
}

fn new_token() -> String {
    format!("bfs_{}", random::token(40))
}

async fn with_token(cx: &mut Writing<'_>, id: SourceId, token: String) -> Result<NewAlertSource> {
    let view = cx.tx.source(id).await?.found("alert source", id)?.into();
    let public_url = Settings::load(&mut cx.tx).await?.public_url.unwrap_or_default();
    Ok(NewAlertSource { view, url: format!("{public_url}{}/{token}", inbound::PATH), token })
}

/// List the alert sources.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListSources {}

impl Operation for ListSources {
    const ABOUT: About = About::viewer("list_alert_sources").get("/alert-sources");
    type Output = List<SourceView>;
}

impl Query for ListSources {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        Ok(List::whole(cx.db.sources().await?).map(SourceView::from))
    }
}

/// Add an endpoint for another monitoring system, whose alerts then set `external` monitors.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateSource {
    #[schemars(length(min = 1, max = 100))]
    pub name: String,
    pub kind: SourceKind,
}

impl Operation for CreateSource {
    const ABOUT: About = About::editor("create_alert_source").create("/alert-sources");
    type Output = NewAlertSource;
}

impl Command for CreateSource {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<NewAlertSource>> {
        let name = self.name.trim();
        Problems::of_text("name", name, 1..=100)?;
        if cx.tx.source_named(name).await?.is_some() {
            return Err(Error::Conflict(format!("there is already a source named \"{name}\"")));
        }
        let token = new_token();
        let id = cx.tx.insert_source(name, self.kind, random::digest(&token), cx.now).await?;
        let summary = format!("added the alert source \"{name}\"");
        Ok(Done::new(with_token(cx, id, token).await?, summary).on(id))
    }
}

/// Give a source a new token. The old one stops working.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ReplaceSourceToken {
    pub id: SourceId,
}

impl Operation for ReplaceSourceToken {
    const ABOUT: About =
        About::editor("replace_alert_source_token").post("/alert-sources/{id}/token");
    type Output = NewAlertSource;
}

impl Command for ReplaceSourceToken {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<NewAlertSource>> {
        let token = new_token();
        cx.tx.set_source_digest(self.id, random::digest(&token)).await?;
        let source = with_token(cx, self.id, token).await?;
        let summary = format!("replaced the token of the alert source \"{}\"", source.view.name);
        Ok(Done::new(source, summary).on(self.id))
    }
}

/// Take all of a source's firing alerts as resolved, for when it has lost a recovery.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ResetSource {
    pub id: SourceId,
}

impl Operation for ResetSource {
    const ABOUT: About = About::editor("reset_alert_source").post("/alert-sources/{id}/reset");
    type Output = ();
}

impl Command for ResetSource {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let source = cx.tx.source(self.id).await?.found("alert source", self.id)?;
        let monitors = cx.tx.forget_source_alerts(self.id).await?;
        inbound::report(&mut cx.tx, &monitors, inbound::Quiet::IsUp, cx.now).await?;
        Ok(Done::new((), format!("reset the alert source \"{}\"", source.name)).on(self.id))
    }
}

/// Delete a source. A monitor that only its alerts kept down becomes unknown.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct DeleteSource {
    pub id: SourceId,
}

impl Operation for DeleteSource {
    const ABOUT: About = About::editor("delete_alert_source").delete("/alert-sources/{id}");
    type Output = ();
}

impl Command for DeleteSource {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let source = cx.tx.source(self.id).await?.found("alert source", self.id)?;
        let monitors = cx.tx.forget_source_alerts(self.id).await?;
        let quiet = inbound::Quiet::IsUnknown("Its alert source was deleted");
        inbound::report(&mut cx.tx, &monitors, quiet, cx.now).await?;
        cx.tx.delete_source(self.id).await?;
        Ok(Done::new((), format!("deleted the alert source \"{}\"", source.name)).on(self.id))
    }
}
