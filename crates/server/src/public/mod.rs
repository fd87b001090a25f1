//! The door that needs no token: status pages in every format, and badges.
//!
//! A request is answered from memory unless something has been written since the last one, so a
//! change shows at once, a crowd costs no queries, and a failing database leaves the page standing.

mod badges;
mod copy;
mod directory;
mod edition;
mod gate;
mod held;
mod subscribing;
mod tries;
mod visit;

use std::sync::{Arc, Weak};
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use belfry_domain::Time;
use belfry_ops::Ops;
use belfry_ops::public::Reach;
use belfry_pages::{Dialog, Document};
use belfry_store::Sequence;
use http::{Method, StatusCode, header};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use tower::ServiceExt;

use self::directory::{Directory, Slot, Target};
use self::edition::Edition;
use self::held::Held;
use self::tries::Tries;
use self::visit::Visit;

/// With very many pages it is less often, so as to take at most a hundredth of the time.
const RESTOCK: Duration = Duration::from_secs(10);

/// Answers what belongs to a published page, at its slug or on its own domain, and leaves the rest
/// to `app`. `origin` starts the links in feeds for as long as no public URL is set.
pub fn around(app: Router, ops: Ops, origin: String) -> Router {
    let front = Front {
        app: app.with_state(()),
        changes: ops.store.changes(),
        ops,
        origin,
        directory: Held::default(),
        listed_monitors: Held::default(),
        wrong_passwords: gate::allowance(),
        sign_ups: subscribing::allowance(),
    };
    let front = Arc::new(front);
    if front.ops.store.is_shared() {
        tokio::spawn(keep_in_stock(Arc::downgrade(&front)));
    }
    Router::new().fallback(answer).with_state(front)
}

/// A database on another machine may go away, and with it whatever a page's first visitor came to
/// read about. So every page is held before anyone asks, and is never far out of date.
async fn keep_in_stock(front: Weak<Front>) {
    while let Some(front) = front.upgrade() {
        let (started, now) = (Instant::now(), front.ops.clock.now());
        for slot in front.directory(now).await.iter().flat_map(|it| it.slots.values()) {
            front.edition(slot, Reach::Recent, now).await;
        }
        drop(front);
        sleep(RESTOCK.max(started.elapsed() * 100)).await;
    }
}

struct Front {
    app: Router,
    ops: Ops,
    origin: String,
    changes: watch::Receiver<Sequence>,
    directory: Held<Directory>,
    listed_monitors: Held<badges::Listed>,
    wrong_passwords: Tries,
    sign_ups: Tries,
}

async fn answer(State(front): State<Arc<Front>>, request: Request) -> Response {
    let now = front.ops.clock.now();
    // The directory may have to wait for a database that is away, and these two must not.
    let is_urgent =
        ["/healthz", "/api/push/"].iter().any(|it| request.uri().path().starts_with(it));
    let directory = if is_urgent { None } else { front.directory(now).await };
    let (head, body) = request.into_parts();
    let target = directory.as_ref().and_then(|it| Some((it, it.resolve(&head)?)));
    let Some((directory, target)) = target else {
        if directory.is_none() && head.uri.path().starts_with("/status/") {
            return unavailable();
        }
        return front.app.clone().oneshot(Request::from_parts(head, body)).await.into_response();
    };
    let answer = match target {
        Target::Badge { monitor, figure } => {
            front.badge(directory, &head, monitor, figure, now).await
        }
        Target::Page { slot, path, placement } => {
            let Some(edition) = front.edition(slot, Reach::Recent, now).await else {
                return unavailable();
            };
            let Some(edition) = &*edition else { return no_such_page() };
            let mut visit = Visit::new(&head, edition, directory, path, placement, now);
            if head.method == Method::POST && !visit.read_form(body).await {
                return StatusCode::PAYLOAD_TOO_LARGE.into_response();
            }
            front.page(slot, &visit).await
        }
        Target::NoPage => Some(no_such_page()),
    };
    answer.unwrap_or_else(unavailable)
}

impl Front {
    /// None when the database fails, and memory does not have the answer.
    async fn page(&self, slot: &Slot, visit: &Visit<'_>) -> Option<Response> {
        // The token in a subscriber's link is its own proof, so these lie outside the gate.
        if matches!(visit.path, "confirm" | "unsubscribe") {
            return Some(self.follow_link(visit).await);
        }
        if let Some(refusal) = self.guard(visit) {
            return Some(refusal);
        }
        let missing = || visit.dialog(StatusCode::NOT_FOUND, Dialog::Missing, None);
        let Some(document) = Document::at(visit.path) else { return Some(missing()) };
        if visit.head.method == Method::POST && document == Document::Subscribe {
            return Some(self.sign_up(visit).await);
        }
        if !matches!(visit.head.method, Method::GET | Method::HEAD) {
            return Some(only_get());
        }

        let is_old = match document {
            Document::History(_) => true,
            Document::Incident(id) => visit.edition.publication.snapshot.incident(id).is_none(),
            _ => false,
        };
        let archive;
        let edition: Option<&Edition> = if is_old {
            archive = self.edition(slot, Reach::Everything, visit.now).await?;
            (*archive).as_ref()
        } else {
            Some(visit.edition)
        };
        let copy = match edition {
            Some(edition) => edition.document(document, visit.placement).await,
            None => None,
        };
        Some(match copy {
            Some(copy) => copy.answer(&visit.head.headers).await,
            None => missing(),
        })
    }

    /// The sequence as far as edits go, for what the engine's observations cannot change.
    fn edits(&self) -> Sequence {
        Sequence { events: 0, ..*self.changes.borrow() }
    }

    async fn directory(&self, now: Time) -> Option<Arc<Directory>> {
        let renew =
            |old| async move { Ok((Directory::load(&self.ops, old).await?.into(), Time::MAX)) };
        self.directory.get(self.edits(), now, |old| renew(old.map(|(old, _)| old)), |old| old).await
    }
}

fn no_such_page() -> Response {
    (StatusCode::NOT_FOUND, "There is no published status page at this address.\n").into_response()
}

fn only_get() -> Response {
    (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "GET, HEAD")]).into_response()
}

fn unavailable() -> Response {
    let text = "This cannot be shown right now. Please try again in a moment.\n";
    (StatusCode::SERVICE_UNAVAILABLE, [(header::RETRY_AFTER, "5")], text).into_response()
}
