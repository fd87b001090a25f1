//! Where checks run: adding a location, starting its probe, and taking it away.

use askama::Template;
use axum::Router;
use axum::extract::Path;
use belfry_domain::history::SERVER;
use belfry_domain::id::LocationId;
use belfry_ops::Ops;
use belfry_ops::locations::{
    CreateLocation, DeleteLocation, GetLocation, ListLocations, LocationView, ReplaceLocationToken,
    UpdateLocation, command,
};
use serde_json::{Value, json};

use super::show;
use crate::web::form::{Field, Fields, Form, FormScreen, Kind};
use crate::web::guard::Outcome;
use crate::web::screens::form;
use crate::web::screens::pieces::{Snippet, location_choices};
use crate::web::show::{Count, Moment, State};
use crate::web::visit::Visit;

const LIST: &str = "settings/locations";
const NEW_TOKEN: &str = "token";

pub fn routes() -> Router<Ops> {
    Router::new()
        .route("/settings/locations", form(list))
        .route("/settings/locations/{id}", form(edit))
        .route("/settings/locations/{id}/delete", form(delete))
}

#[derive(Template)]
#[template(path = "web/settings/locations.html")]
struct Locations<'a> {
    visit: &'a Visit,
    locations: Vec<LocationView>,
    form: &'a Form,
    made: Option<Snippet>,
}

async fn list(visit: Visit) -> Outcome {
    let fields = Fields::of::<CreateLocation>().with("name", |it| it.like("eu-west"));
    let mut form = Form::new(&visit, fields.with("label", public), &(), "Add the location");
    let mut made = None;
    if form.is_submitted()
        && let Some(location) = form.submit::<CreateLocation>(&visit, json!({})).await?
    {
        made = Some(starting(&visit, location["token"].as_str().unwrap_or_default()).await?);
        form.values.clear();
    }
    let locations = visit.query(ListLocations {}).await?.data;
    show(&visit, Some(&form), Locations { visit: &visit, locations, form: &form, made }).await
}

fn public(label: Field) -> Field {
    label.labelled("Public label")
}

async fn starting(visit: &Visit, token: &str) -> Outcome<Snippet> {
    let text = command(&visit.home().await?, token);
    Ok(Snippet { heading: "Start its probe with this. It is shown only once", text })
}

#[derive(Template)]
#[template(path = "web/settings/probe.html")]
struct Probe<'a> {
    location: &'a LocationView,
    made: Option<Snippet>,
}

async fn edit(Path(id): Path<LocationId>, visit: Visit) -> Outcome {
    let mut location = visit.query(GetLocation { id }).await?;
    let fields = Fields::of::<UpdateLocation>().only(&["label"]);
    let fields = fields.with("label", |it| Field { is_required: false, ..public(it) });
    let mut form = Form::new(&visit, fields, &location, "Save");
    if form.submit::<UpdateLocation>(&visit, json!({ "id": id })).await?.is_some() {
        return Ok(visit.done(LIST, "Saved."));
    }
    let mut made = None;
    if form.was_sent_by(NEW_TOKEN)
        && let Some(new) =
            form.keep(visit.ops.command(&visit.actor, ReplaceLocationToken { id }).await)?
    {
        (made, location) = (Some(starting(&visit, &new.token).await?), new.view);
    }
    let probe = (location.name != SERVER).then_some(Probe { location: &location, made });
    FormScreen::new(&form, &location.name, ("Locations", LIST)).beside(probe).show(&visit).await
}

async fn delete(Path(id): Path<LocationId>, visit: Visit) -> Outcome {
    let location = visit.query(GetLocation { id }).await?;
    let mut others = visit.query(ListLocations {}).await?.data;
    others.retain(|other| other.id != id);
    let mut heirs = location_choices(&others);
    heirs.insert(0, (Value::Null, "No other location".into()));
    let heir = Field::new("move_to", "Move its monitors to", Kind::One(heirs));
    let fields = Fields::default().and((location.monitors > 0).then_some(heir));
    let mut form = Form::new(&visit, fields, &(), "Delete the location");
    if form.submit::<DeleteLocation>(&visit, json!({ "id": id })).await?.is_some() {
        return Ok(visit.done(LIST, "The location is deleted."));
    }
    let lead = format!(
        "It checks {}. Its token stops working, and the checks that it made are kept.",
        location.monitors.of("monitor")
    );
    let title = format!("Delete {}", location.name);
    FormScreen::new(&form, &title, ("Locations", LIST)).lead(&lead).show(&visit).await
}
