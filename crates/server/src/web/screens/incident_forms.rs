//! Writing an incident by hand, changing it, retracting it and writing it up.

use axum::Router;
use axum::extract::Path;
use belfry_domain::id::{IncidentId, PageId};
use belfry_domain::incident::{Impact, Stage};
use belfry_domain::word::Word;
use belfry_ops::incidents::{
    CreateIncident, GetIncident, IncidentView, OutlinePostmortem, RetractIncident, UpdateIncident,
};
use belfry_ops::pages::{ListComponents, ListPages};
use belfry_ops::{Error, Operation, Ops};
use serde_json::{Map, Value, json};

use super::incidents::{PREVIEW, address};
use super::pieces::{PublicWords, notify_field};
use super::{ALL, form};
use crate::web::form::{Field, Fields, Form, FormScreen, Kind};
use crate::web::guard::Outcome;
use crate::web::notice::Notice;
use crate::web::show::Sentence;
use crate::web::visit::Visit;

type Which = Path<(PageId, IncidentId)>;

pub fn routes() -> Router<Ops> {
    let one = Router::new()
        .route("/edit", form(edit))
        .route("/retract", form(retract))
        .route("/postmortem", form(postmortem));
    Router::new()
        .route("/incidents/new", form(open))
        .nest("/pages/{status_page_id}/incidents/{incident_id}", one)
}

async fn open(visit: Visit) -> Outcome {
    visit.require::<CreateIncident>()?;
    let pages = visit.query(ListPages { limit: ALL, cursor: None }).await?.data;
    let Some(first) = pages.first() else {
        return Ok(visit
            .tell("pages/new", Notice::bad("An incident needs a status page. Make one first.")));
    };
    let page = visit.chosen("status_page_id", &Value::Null).map_or(first.id, PageId);
    let choices = pages.into_iter().map(|it| (json!(it.id), it.settings.title)).collect();
    let choice = Field::new("status_page_id", "Status page", Kind::One(choices)).redrawing();
    let fields =
        Fields(vec![choice]).and(fields(&visit, page, "Not stated").await?.0).and([notify_field()]);
    let initial = json!({ "status_page_id": page, "impact": Impact::PartialOutage, "severity": "warning", "pinned": true });
    let mut form = Form::new(&visit, fields, &initial, "Publish").with_button(PREVIEW, "Preview");
    if form.is_submitted()
        && let Some(made) =
            form.keep(visit.call(CreateIncident::ABOUT, input(&form, None)).await)?
    {
        return Ok(visit.done(
            &format!("pages/{page}/incidents/{}", made["id"]),
            "The incident is published.",
        ));
    }
    FormScreen::new(&form, "New incident", ("Incidents", "incidents"))
        .lead("Everything you write here is public.")
        .beside(preview(&form, form.text("title"), Some(Stage::Investigating), "body"))
        .show(&visit)
        .await
}

async fn edit(which: Which, visit: Visit) -> Outcome {
    let incident = load(which, &visit).await?;
    let mut initial = json!(incident);
    initial["components"] = incident.components.iter().map(|it| json!(it.id)).collect();
    let fields = fields(&visit, incident.status_page_id, "As it is").await?;
    let mut form = Form::new(&visit, fields, &initial, "Save").with_button(PREVIEW, "Preview");
    if form.is_submitted()
        && form
            .keep(visit.call(UpdateIncident::ABOUT, input(&form, Some(&incident))).await)?
            .is_some()
    {
        return Ok(visit.done(&address(&incident), "Saved."));
    }
    let here = address(&incident);
    FormScreen::new(&form, "Edit the incident", (&incident.title, &here))
        .beside(preview(&form, form.text("title"), Some(incident.status), "body"))
        .deleting(
            Some(format!("{here}/delete")),
            "Delete this incident and its timeline, without a word to the public?",
        )
        .show(&visit)
        .await
}

async fn retract(which: Which, visit: Visit) -> Outcome {
    let incident = load(which, &visit).await?;
    let fields =
        Fields::of::<RetractIncident>().only(&["body"]).with("body", |it| it.labelled("Message"));
    let mut form = Form::new(&visit, fields.and([notify_field()]), &(), "Retract");
    if form.submit::<RetractIncident>(&visit, ids(&incident)).await?.is_some() {
        return Ok(visit.done(&address(&incident), "The incident is retracted."));
    }
    FormScreen::new(&form, "Retract the incident", (&incident.title, &address(&incident)))
        .lead("The page will say that it was a mistake. It stays visible, resolved, and affects no component.")
        .show(&visit)
        .await
}

async fn postmortem(which: Which, visit: Visit) -> Outcome {
    let incident = load(which, &visit).await?;
    let outline =
        OutlinePostmortem { status_page_id: incident.status_page_id, incident_id: incident.id };
    let text = incident.postmortem.clone().unwrap_or(visit.query(outline).await?.markdown);
    let fields = Fields::of::<UpdateIncident>().only(&["postmortem"]);
    let fields = fields.with("postmortem", |it| Field { blank: "".into(), ..it });
    let mut form = Form::new(&visit, fields, &json!({ "postmortem": text }), "Publish")
        .with_button(PREVIEW, "Preview");
    if form.submit::<UpdateIncident>(&visit, ids(&incident)).await?.is_some() {
        return Ok(visit.done(&address(&incident), "The postmortem is saved."));
    }
    FormScreen::new(&form, "Postmortem", (&incident.title, &address(&incident)))
        .lead("It starts from the public timeline, and is published on the incident's own page.")
        .beside(preview(&form, &incident.title, None, "postmortem"))
        .show(&visit)
        .await
}

async fn load(
    Path((status_page_id, incident_id)): Which,
    visit: &Visit,
) -> Result<IncidentView, Error> {
    visit.require::<UpdateIncident>()?;
    visit.query(GetIncident { status_page_id, incident_id }).await
}

fn ids(incident: &IncidentView) -> Value {
    json!({ "status_page_id": incident.status_page_id, "incident_id": incident.id })
}

fn preview<'a>(
    form: &'a Form,
    title: &'a str,
    stage: Option<Stage>,
    body: &str,
) -> Option<PublicWords<'a>> {
    form.was_sent_by(PREVIEW).then(|| PublicWords { title, stage, body: form.text(body) })
}

/// `no_impact` labels the choice that sets none.
async fn fields(visit: &Visit, status_page_id: PageId, no_impact: &str) -> Result<Fields, Error> {
    let components = visit.query(ListComponents { status_page_id }).await?.data;
    let components = components.into_iter().map(|it| (json!(it.id), it.name)).collect();
    let impacts = Impact::ALL.iter().map(|impact| (json!(impact), impact.label()));
    let impacts = [(Value::Null, no_impact.to_owned())].into_iter().chain(impacts).collect();
    Ok(Fields::of::<CreateIncident>()
        .only(&["title", "body", "components", "severity", "pinned"])
        .and([Field::new("impact", "How badly", Kind::One(impacts))])
        .with("body", |it| Field { blank: "".into(), ..it }.labelled("Message"))
        .with("components", |it| {
            it.labelled("Affected").helped("").shown_as(Kind::Several(components))
        })
        .with("severity", |it| it.helped("Its tone on the page, when it affects no component."))
        .with("pinned", |it| it.helped(""))
        .folding("More", |it| it.is_among(&["severity", "pinned"])))
}

/// The form has one impact for all its components. Without it, each keeps its own.
fn input(form: &Form, incident: Option<&IncidentView>) -> Map<String, Value> {
    let mut input = form.input(incident.map(ids).unwrap_or_default());
    let impact = input.shift_remove("impact").filter(|impact| !impact.is_null());
    for component in input["components"].as_array_mut().into_iter().flatten() {
        let mut affected = incident.into_iter().flat_map(|incident| &incident.components);
        let kept = affected.find(|it| *component == it.id.0).and_then(|it| it.impact);
        *component = json!({ "id": component, "impact": impact.clone().unwrap_or(json!(kept)) });
    }
    input
}
