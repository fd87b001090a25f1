//! Writing about something that happened earlier. A timeline stays in the order of its writing.

use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::time::MINUTE;
use schemars::JsonSchema;
use serde::Deserialize;

use super::update::UpdatedIncident;
use super::view::on_page;
use super::{CreateIncident, IncidentView, UpdateIncident};
use crate::{About, Command, Done, Error, Operation, Result, Writing};

/// How far a caller's clock may be from Belfry's.
const SKEW: Duration = MINUTE;

/// A write whose entry on the timeline has this date, or else the present one.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Dated<C> {
    pub write: C,
    pub date: Option<Time>,
}

impl<C: Operation> Operation for Dated<C> {
    const ABOUT: About = C::ABOUT;
    type Output = C::Output;
}

impl Command for Dated<CreateIncident> {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<IncidentView>> {
        let at = settled(self.date, Time::EPOCH, cx.now)?;
        self.write.run_at(cx, at).await
    }
}

impl Command for Dated<UpdateIncident> {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<UpdatedIncident>> {
        let id = self.write.incident_id;
        let opened_at = on_page(&mut cx.tx, self.write.status_page_id, id).await?.created_at;
        let latest = cx.tx.updates(&[id]).await?.pop().map_or(opened_at, |(_, it)| it.created_at);
        let at = settled(self.date, latest, cx.now)?;
        self.write.run_at(cx, at).await
    }
}

fn settled(date: Option<Time>, latest: Time, now: Time) -> Result<Time> {
    match date {
        None => Ok(now),
        Some(date) if date > now + SKEW => Err(Error::invalid("date", "must not be in the future")),
        Some(date) if date + SKEW < latest => Err(Error::invalid(
            "date",
            format!("must not be before the latest update, at {latest}"),
        )),
        Some(date) => Ok(date.min(now).max(latest)),
    }
}
