//! The uptime report of a month, on the screen and as a file.

use askama::Template;
use axum::Router;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use belfry_domain::Time;
use belfry_domain::time::DAY;
use belfry_ops::dashboard::{GetReport, GetReportCsv, Report};
use belfry_ops::tags::ListTags;
use belfry_ops::{File, Operation, Ops};
use belfry_store::tags::Tag;
use http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};

use super::ALL;
use crate::web::browser::link;
use crate::web::guard::Outcome;
use crate::web::show::{Count, Figure};
use crate::web::visit::Visit;

/// The file has them all.
const MOST_LINES: usize = 200;

pub fn routes() -> Router<Ops> {
    Router::new().route("/reports", get(report)).route("/reports/csv", get(csv))
}

fn asked(visit: &Visit) -> GetReport {
    GetReport { month: visit.parameter("month"), tag: visit.parameter("tag") }
}

#[derive(Template)]
#[template(path = "web/report.html")]
struct ReportScreen<'a> {
    visit: &'a Visit,
    report: Report,
    tags: Vec<Tag>,
    tag: String,
}

async fn report(visit: Visit) -> Outcome {
    let screen = ReportScreen {
        visit: &visit,
        report: visit.query(asked(&visit)).await?,
        tags: visit.query(ListTags { limit: ALL, cursor: None }).await?.data,
        tag: visit.parameter("tag").unwrap_or_default(),
    };
    visit.show("Uptime report", &screen).await
}

impl ReportScreen<'_> {
    fn month_of(&self, time: Time) -> String {
        self.visit.here_with(&[("month", &time.timestamp().strftime("%Y-%m").to_string())])
    }

    fn earlier(&self) -> String {
        self.month_of(self.report.starts_at - DAY)
    }

    fn later(&self) -> Option<String> {
        (self.report.ends_at <= self.visit.ops.clock.now())
            .then(|| self.month_of(self.report.ends_at))
    }

    fn file(&self) -> String {
        link("reports/csv", &[("month", &self.report.month), ("tag", &self.tag)])
    }

    fn span(&self, seconds: &u64) -> String {
        Some(*seconds).filter(|seconds| *seconds > 0).figure()
    }
}

async fn csv(visit: Visit) -> Outcome {
    let report = visit.query(GetReportCsv(asked(&visit))).await?;
    Ok(download(GetReportCsv::file(&report)))
}

pub fn download(file: Option<File>) -> Response {
    let File { media_type, name, text } = file.expect("the operation gives a file");
    let disposition = format!("attachment; filename=\"{}\"", name.unwrap_or_default());
    ([(CONTENT_TYPE, media_type.into()), (CONTENT_DISPOSITION, disposition)], text).into_response()
}
