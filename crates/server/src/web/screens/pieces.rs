//! What several screens share.

use askama::Template;
use askama::filters::HtmlSafe;
use belfry_domain::check::Detail;
use belfry_domain::diagnosis::{Aspect, Diagnosis};
use belfry_domain::incident::Stage;
use belfry_domain::monitor::Status;
use belfry_ops::locations::LocationView;
use serde_json::Value;

use crate::web::charts::Waterfall;
use crate::web::form::{Field, Kind};
use crate::web::show::{Moment, Prose, Sentence, State, state};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "web/tabs.html")]
pub struct Tabs {
    /// Each one's label and address.
    tabs: Vec<(&'static str, String)>,
    here: String,
}

impl HtmlSafe for Tabs {}

impl Tabs {
    pub fn new<A: Into<String>>(
        visit: &Visit,
        tabs: impl IntoIterator<Item = (&'static str, A)>,
    ) -> Self {
        let tabs = tabs.into_iter().map(|(label, to)| (label, to.into())).collect();
        Self { tabs, here: visit.uri.path()[1..].to_owned() }
    }
}

/// Text to take elsewhere, with a button that copies it.
#[derive(Template)]
#[template(path = "web/snippet.html")]
pub struct Snippet {
    pub heading: &'static str,
    pub text: String,
}

impl HtmlSafe for Snippet {}

/// A diagnosis with all that it rests on.
#[derive(Template)]
#[template(path = "web/evidence.html")]
pub struct Evidence<'a>(pub &'a Diagnosis);

impl HtmlSafe for Evidence<'_> {}

impl Evidence<'_> {
    /// None for a check that measured nothing, such as a push that did not come.
    fn waterfall(&self) -> Option<Waterfall> {
        let Diagnosis { timing, usual_timing, detail, .. } = self.0;
        let broken = detail.as_ref().and_then(|detail| detail.phase).map(|phase| phase as usize);
        let waterfall = Waterfall { timing: *timing, usual: *usual_timing, broken };
        (timing.total() > 0 || broken.is_some()).then_some(waterfall)
    }
}

/// What a failed check was answered.
#[derive(Template)]
#[template(path = "web/reply.html")]
pub struct Reply<'a>(pub &'a Detail);

impl HtmlSafe for Reply<'_> {}

/// Words as the public would read them.
#[derive(Template)]
#[template(path = "web/public_words.html")]
pub struct PublicWords<'a> {
    pub title: &'a str,
    pub stage: Option<Stage>,
    pub body: &'a str,
}

impl HtmlSafe for PublicWords<'_> {}

/// Never ticked to begin with: a message to customers cannot be taken back.
pub fn notify_field() -> Field {
    let field = Field::new("notify", "Notify subscribers", Kind::Flag);
    field.helped("Nobody is sent anything unless you tick this.")
}

/// Each location's name, and how a form offers it.
pub fn location_choices(locations: &[LocationView]) -> Vec<(Value, String)> {
    let choice = |LocationView { name, label, .. }: &LocationView| {
        let shown = if label.is_empty() { name.clone() } else { format!("{name} ({label})") };
        (name.as_str().into(), shown)
    };
    locations.iter().map(choice).collect()
}
