//! A monitor's badges. They exist only while a published page shows the monitor, and lie behind
//! that page's gate.

use std::collections::HashMap;

use axum::response::{IntoResponse, Response};
use belfry_domain::Time;
use belfry_domain::id::{MonitorId, PageId};
use belfry_ops::public::{Figure, Period, Reach};
use belfry_pages::{Document, Placement};
use http::request::Parts;
use http::{Method, StatusCode};

use super::copy::Copy;
use super::directory::Directory;
use super::visit::{Visit, parameter};
use super::{Front, only_get};

pub type Listed = HashMap<MonitorId, PageId>;

impl Front {
    /// None when the database fails, and memory does not have the answer.
    pub(super) async fn badge(
        &self,
        directory: &Directory,
        head: &Parts,
        monitor: &str,
        figure: &str,
        now: Time,
    ) -> Option<Response> {
        if !matches!(head.method, Method::GET | Method::HEAD) {
            return Some(only_get());
        }
        let (Ok(monitor), Ok(figure)) = (monitor.parse().map(MonitorId), figure.parse::<Figure>())
        else {
            return no_such_badge();
        };
        let period = match parameter(head, "duration").map(|it| it.parse::<Period>()).transpose() {
            Ok(period) => period.unwrap_or_default(),
            Err(error) => {
                return Some(
                    (StatusCode::BAD_REQUEST, format!("duration: {error}\n")).into_response(),
                );
            }
        };

        let renew = |_| async { Ok((self.ops.listed_monitors().await?.into(), Time::MAX)) };
        let listed = self.listed_monitors.get(self.edits(), now, renew, |old| old).await?;
        let Some(slot) = listed.get(&monitor).and_then(|page| directory.slots.get(page)) else {
            return no_such_badge();
        };
        let edition = self.edition(slot, Reach::Recent, now).await?;
        let Some(edition) = &*edition else { return no_such_badge() };
        let path = Document::Badge.path(Placement::Served);
        let visit = Visit::new(head, edition, directory, &path, Placement::Served, now);
        if let Some(refusal) = self.guard(&visit) {
            return Some(refusal);
        }

        let make =
            async { self.ops.badge(&edition.publication, monitor, figure, period).await.ok() };
        let mut badge = edition.badges.get_or_make((monitor, figure, period), make).await?;
        if let Some(label) = parameter(head, "label") {
            badge = badge.labelled(&label);
        }
        let badge = badge.square(parameter(head, "style").is_some_and(|it| it == "flat-square"));
        let copy = Copy::new(badge.render(), visit.page().is_protected, false);
        Some(copy.answer(&head.headers).await)
    }
}

fn no_such_badge() -> Option<Response> {
    let text = "A badge is /api/badge/{id}/{status, uptime, ping or cert-exp}, and its monitor must \
                be on a published status page.\n";
    Some((StatusCode::NOT_FOUND, text).into_response())
}
