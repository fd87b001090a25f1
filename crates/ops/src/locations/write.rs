//! Adding, changing and deleting a location. Its token is shown once, and never to a model.

use belfry_domain::id::LocationId;
use belfry_domain::{Problems, location};
use belfry_net::random;
use belfry_store::locations::Location;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::LocationView;
use crate::monitors::{Saving, Stored};
use crate::settings::Settings;
use crate::{About, Body, Command, Done, Error, Found, Operation, Result, Writing};

const MOST: usize = 500;
const MONITORS_NAMED: usize = 3;

#[derive(Serialize, JsonSchema)]
pub struct NewLocation {
    #[serde(flatten)]
    pub view: LocationView,
    /// It can never be read again.
    pub token: String,
    /// What to run at the location. Until `public_url` is set, replace `URL` with this server's.
    pub command: String,
}

/// What starts a probe, in a shell.
pub fn command(server: &str, token: &str) -> String {
    let is_plain = server.bytes().all(|it| it.is_ascii_alphanumeric() || b":/.-_".contains(&it));
    let server =
        if is_plain { server.into() } else { format!("'{}'", server.replace('\'', "%27")) };
    format!("BELFRY_PROBE_TOKEN={token} belfry probe --server {server}")
}

async fn give_token(cx: &mut Writing<'_>, id: LocationId) -> Result<NewLocation> {
    let token = format!("bfp_{}", random::token(40));
    cx.tx.set_location_digest(id, random::digest(&token)).await?;
    let view = LocationView::load(&mut cx.tx, id, cx.now).await?;
    let server = Settings::load(&mut cx.tx).await?.public_url;
    Ok(NewLocation { view, command: command(server.as_deref().unwrap_or("URL"), &token), token })
}

/// A label as it is kept: on one line, since it goes into sentences.
pub(super) fn label(typed: &str) -> Result<String, Problems> {
    let label = typed.split_whitespace().join(" ");
    Problems::of_text("label", &label, 0..=60).map(|()| label)
}

pub(super) async fn add(cx: &mut Writing<'_>, name: &str, label: &str) -> Result<LocationId> {
    let known = cx.tx.locations().await?;
    if known.iter().any(|it| it.name == name) {
        return Err(Error::Conflict(format!("there is already a location named \"{name}\"")));
    }
    if known.len() >= MOST {
        return Err(Error::Conflict(format!("there can be at most {MOST} locations")));
    }
    Ok(cx.tx.add_location(name, label, None, cx.now).await?)
}

/// The location, unless it is the server, which `objection` is then said of.
async fn probe(cx: &mut Writing<'_>, id: LocationId, objection: &str) -> Result<Location> {
    let location = cx.tx.location(id).await?.found("location", id)?;
    if location.is_server() {
        return Err(Error::Conflict(format!("the server is built in, and {objection}")));
    }
    Ok(location)
}

/// Add a location, and get the token for the `belfry probe` that will run there.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateLocation {
    /// Letters, digits, - or _. It is private, and cannot be changed.
    #[schemars(length(min = 1, max = 40))]
    pub name: String,
    /// What status pages may call it, such as `Frankfurt`.
    #[serde(default)]
    #[schemars(length(max = 60))]
    pub label: String,
}

impl Operation for CreateLocation {
    const ABOUT: About = About::admin("create_location").create("/locations");
    type Output = NewLocation;
}

impl Command for CreateLocation {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<NewLocation>> {
        let name = location::new_name(&self.name)?;
        let id = add(cx, &name, &label(&self.label)?).await?;
        Ok(Done::new(give_token(cx, id).await?, format!("added the location \"{name}\"")).on(id))
    }
}

/// Change a location's public label.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UpdateLocation {
    pub id: LocationId,
    /// What status pages may call it. Without one, they do not name it.
    #[schemars(length(max = 60))]
    pub label: String,
}

impl Operation for UpdateLocation {
    const ABOUT: About = About::admin("update_location").patch("/locations/{id}");
    type Output = LocationView;
}

impl Command for UpdateLocation {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<LocationView>> {
        cx.tx.set_location_label(self.id, &label(&self.label)?).await?;
        let view = LocationView::load(&mut cx.tx, self.id, cx.now).await?;
        let summary = format!("labelled the location \"{}\" as \"{}\"", view.name, view.label);
        Ok(Done::new(view, summary).on(self.id))
    }
}

/// Give a location a new token. The old one stops working.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ReplaceLocationToken {
    pub id: LocationId,
}

impl Operation for ReplaceLocationToken {
    const ABOUT: About =
        About::admin("replace_location_token").post("/locations/{id}/token").body(Body::None);
    type Output = NewLocation;
}

impl Command for ReplaceLocationToken {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<NewLocation>> {
        let name = probe(cx, self.id, "needs no token").await?.name;
        let summary = format!("replaced the token of the location \"{name}\"");
        Ok(Done::new(give_token(cx, self.id).await?, summary).on(self.id))
    }
}

/// Delete a location and take it from its monitors, which keep its checks. It is refused if a
/// monitor would be left with no location, or with fewer than its quorum.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeleteLocation {
    pub id: LocationId,
    /// The name of a location to take its place in those monitors.
    pub move_to: Option<String>,
}

impl Operation for DeleteLocation {
    const ABOUT: About = About::admin("delete_location").delete("/locations/{id}");
    type Output = ();
}

impl Command for DeleteLocation {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let name = probe(cx, self.id, "cannot be deleted").await?.name;
        cx.tx.delete_location(self.id).await?;
        if let Some(heir) = &self.move_to {
            super::find("move_to", heir, &cx.tx.locations().await?)?;
        }

        let monitors = cx.tx.monitors_at(&name).await?;
        let (mut saving, mut stranded) = (Saving::default(), Vec::new());
        for ids in monitors.chunks(Saving::BATCH) {
            let mut batch = Vec::new();
            for stored in Stored::load_all(&mut cx.tx, ids).await? {
                let mut wanted = stored.definition();
                let others = stored.links.locations.iter().filter(|it| **it != name);
                wanted.basics.set_locations(others.chain(&self.move_to));
                match wanted.check_locations() {
                    Ok(()) => batch.push((String::new(), wanted, Some(stored))),
                    Err(_) => stranded.push(stored.monitor.name),
                }
            }
            saving.put(cx, batch).await?;
        }
        if !stranded.is_empty() {
            return Err(Error::Conflict(refusal(&name, &stranded)));
        }
        saving.finish(cx).await?;
        let summary = format!("deleted the location \"{name}\" from {} monitors", monitors.len());
        Ok(Done::new((), summary).on(self.id))
    }
}

fn refusal(location: &str, stranded: &[String]) -> String {
    let mut named = stranded.iter().take(MONITORS_NAMED).map(|it| format!("\"{it}\"")).join(", ");
    if stranded.len() > MONITORS_NAMED {
        named += &format!(" and {} more", stranded.len() - MONITORS_NAMED);
    }
    format!(
        "without \"{location}\", {named} would have no location, or too few for a quorum; \
         name another location to move to, or edit the monitors first"
    )
}
