//! Importing another tool's file: upload it, see what would come over, and bring it.
//!
//! The file waits on this server between those steps, and the import goes on if the browser leaves.

mod upload;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use askama::Template;
use axum::extract::{Request, State};
use axum::routing::{get, post};
use axum::{Extension, Router};
use belfry_domain::time::HOUR;
use belfry_import::Fate;
use belfry_net::random;
use belfry_ops::import::{self, Finding, Progress, Report};
use belfry_ops::{Error, Ops};

use self::upload::Upload;
use super::show;
use crate::web::browser::Browser;
use crate::web::guard::{Failure, Outcome};
use crate::web::notice::Notice;
use crate::web::show::{Count, Moment, Sentence};
use crate::web::visit::Visit;

const HERE: &str = "settings/import";
const MOST_NAMES_SHOWN: usize = 12;

pub fn routes() -> Router<Ops> {
    Router::new()
        .route("/settings/import", get(look).post(preview))
        .route("/settings/import/apply", post(apply))
        .route("/settings/import/discard", post(discard))
        .route_layer(Extension(Imports::default()))
}

#[derive(Clone)]
enum Stage {
    Previewed(Arc<Upload>, Report),
    Running(Progress),
    Done(Report),
    Failed(String),
}

/// Each session's latest import: an id, so that what is applied is what was shown, and its stage.
#[derive(Clone, Default)]
struct Imports(Arc<Mutex<HashMap<String, (String, Stage)>>>);

impl Imports {
    fn all(&self) -> MutexGuard<'_, HashMap<String, (String, Stage)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start(&self, session: String, stage: Stage) {
        let (id, imports) = (random::token(16), self.clone());
        self.all().insert(session, (id.clone(), stage));
        tokio::spawn(async move {
            tokio::time::sleep(HOUR).await;
            imports.all().retain(|_, (it, _)| *it != id);
        });
    }

    fn advance(&self, id: &str, stage: Stage) {
        if let Some(import) = self.all().values_mut().find(|(it, _)| it == id) {
            import.1 = stage;
        }
    }
}

#[derive(Template)]
#[template(path = "web/settings/import.html")]
struct Screen {
    id: String,
    stage: Option<Stage>,
}

impl Screen {
    fn report(&self) -> Option<&Report> {
        match &self.stage {
            Some(Stage::Previewed(_, report) | Stage::Done(report)) => Some(report),
            _ => None,
        }
    }

    /// A running import's screen follows it into the stage in which it ends.
    fn is_live(&self) -> bool {
        !matches!(self.stage, None | Some(Stage::Previewed(..)))
    }

    fn tone(&self, finding: &Finding) -> &'static str {
        match finding.fate {
            Fate::LeftOut => "down",
            Fate::Paused | Fate::Weaker => "degraded",
            Fate::Changed | Fate::Kept => "maintenance",
        }
    }

    fn reason(&self, finding: &Finding) -> String {
        finding.reason.replace('`', "\"").sentence()
    }

    fn some_of(&self, names: &[String]) -> String {
        match names.split_at_checked(MOST_NAMES_SHOWN) {
            Some((first, rest @ [_, ..])) => {
                format!("{} and {} more", first.join(", "), rest.len())
            }
            _ => names.join(", "),
        }
    }
}

async fn look(Extension(imports): Extension<Imports>, visit: Visit) -> Outcome {
    visit.require_role(import::ABOUT.role)?;
    let (id, stage) = imports.all().get(visit.session()).cloned().unzip();
    show(&visit, None, Screen { id: id.unwrap_or_default(), stage }).await
}

/// The file of anyone but an admin is never read.
async fn preview(
    State(ops): State<Ops>,
    Extension(imports): Extension<Imports>,
    request: Request,
) -> Outcome {
    let (head, body) = request.into_parts();
    let visit = Visit::resume(Browser::new(ops, &head)).await?;
    visit.require_role(import::ABOUT.role)?;
    let previewed = async {
        let upload = Arc::new(Upload::receive(&head.headers, body).await?);
        let report = upload.import(&visit, true, |_| {}).await?;
        Ok(Stage::Previewed(upload, report))
    };
    let stage = previewed.await.unwrap_or_else(failed);
    imports.start(visit.session().to_owned(), stage);
    Ok(visit.redirect(HERE))
}

async fn apply(Extension(imports): Extension<Imports>, visit: Visit) -> Outcome {
    visit.require_role(import::ABOUT.role)?;
    let (mut all, shown) = (imports.all(), visit.parameter::<String>("id").unwrap_or_default());
    let waiting = all.get_mut(visit.session()).filter(|(id, _)| *id == shown);
    let Some((_, stage @ Stage::Previewed(..))) = waiting else {
        return Ok(visit.tell(HERE, Notice::bad("That preview is no longer waiting.")));
    };
    let (imports, reply) = (imports.clone(), visit.redirect(HERE));
    if let Stage::Previewed(upload, _) =
        std::mem::replace(stage, Stage::Running(Progress::default()))
    {
        tokio::spawn(async move {
            let show = |progress| imports.advance(&shown, Stage::Running(progress));
            let outcome = upload.import(&visit, false, show).await;
            drop(upload);
            imports.advance(&shown, outcome.map_or_else(failed, Stage::Done));
        });
    }
    Ok(reply)
}

async fn discard(Extension(imports): Extension<Imports>, visit: Visit) -> Outcome {
    imports.all().remove(visit.session());
    Ok(visit.redirect(HERE))
}

fn failed(error: Error) -> Stage {
    Stage::Failed(Failure::from(error).message)
}
