//! What a new installation still lacks, for as long as it is small enough to be new.

use askama::Template;
use askama::filters::HtmlSafe;
use belfry_domain::monitor::Status;
use belfry_ops::alerts::channels::ListChannels;
use belfry_ops::monitors::ListMonitors;
use belfry_ops::pages::ListPages;
use belfry_ops::{Error, Limit};

use crate::web::show::State;
use crate::web::visit::Visit;

const MOST_MONITORS: u32 = 3;

#[derive(Template)]
#[template(path = "web/first_steps.html")]
pub struct FirstSteps {
    has_channel: bool,
    has_page: bool,
}

impl HtmlSafe for FirstSteps {}

impl FirstSteps {
    pub async fn remaining(visit: &Visit) -> Result<Option<Self>, Error> {
        let few = ListMonitors { limit: Limit(MOST_MONITORS), ..ListMonitors::default() };
        if !visit.is_editor() || visit.query(few).await?.next_cursor.is_some() {
            return Ok(None);
        }
        let has_channel = !visit.query(ListChannels::default()).await?.data.is_empty();
        let has_page =
            !visit.query(ListPages { limit: Limit(1), cursor: None }).await?.data.is_empty();
        Ok((!has_channel || !has_page).then_some(Self { has_channel, has_page }))
    }
}
