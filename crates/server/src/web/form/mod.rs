//! Forms drawn from a JSON Schema and read back as JSON, so that none is written by hand.
//!
//! A form judges nothing. What was typed goes to the operation as it is, and the operation's
//! problems come back beside their fields, with the input kept.

mod drawing;
mod entries;
mod field;
mod reading;

use askama::Template;
use axum::response::IntoResponse;
use belfry_domain::Problems;
use belfry_ops::{Action, Error, Operation};
use http::StatusCode;
use serde::Serialize;
use serde_json::{Map, Value};

pub use self::entries::Entries;
pub use self::field::{Field, Fields, Kind};
pub use self::reading::{read, rearrange};
use super::browser::Browser;
use super::guard::Outcome;
use super::visit::Visit;

pub struct Form {
    fields: Fields,
    pub values: Map<String, Value>,
    /// Which button sent it. None until it is sent.
    pressed: Option<String>,
    problems: Problems,
    buttons: Vec<Button>,
}

struct Button {
    action: &'static str,
    label: &'static str,
}

/// The action of the main button.
const SAVE: &str = "save";

impl Form {
    /// Holds what was posted, or else `initial`. `save` is the main button's label.
    pub fn new(
        browser: &Browser,
        fields: Fields,
        initial: &impl Serialize,
        save: &'static str,
    ) -> Self {
        let initial = belfry_domain::secret::masked(initial);
        let mut values = read(&fields, "", browser.posted.as_ref(), &initial);
        let pressed = browser.posted.as_ref().map(|it| it.last("do").unwrap_or(SAVE).to_owned());
        if let Some(action) = &pressed {
            rearrange(&fields, &mut values, action);
        }
        let buttons = vec![Button { action: SAVE, label: save }];
        Self { fields, values, pressed, problems: Problems::default(), buttons }
    }

    /// Adds a lesser button. One whose action starts with `show` redraws the screen in place.
    pub fn with_button(mut self, action: &'static str, label: &'static str) -> Self {
        self.buttons.push(Button { action, label });
        self
    }

    pub fn was_sent_by(&self, action: &str) -> bool {
        self.pressed.as_deref() == Some(action)
    }

    pub fn is_submitted(&self) -> bool {
        self.was_sent_by(SAVE)
    }

    pub fn text(&self, name: &str) -> &str {
        self.values.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    /// The values, and these fields besides.
    pub fn input(&self, more: Value) -> Map<String, Value> {
        self.values.clone().into_iter().chain(object(more)).collect()
    }

    /// The values as a typed input, with these fields besides.
    pub fn parse<T: serde::de::DeserializeOwned>(&self, more: Value) -> Result<T, Error> {
        Ok(belfry_domain::problem::parse(Value::from(self.input(more)))?)
    }

    /// If the main button sent it, calls `O` with [`Self::input`]. Returns the output if that worked.
    pub async fn submit<O: Operation>(
        &mut self,
        visit: &Visit,
        more: Value,
    ) -> Outcome<Option<Value>> {
        visit.require::<O>()?;
        if !self.is_submitted() {
            return Ok(None);
        }
        self.keep(visit.call(O::ABOUT, self.input(more)).await)
    }

    /// [`Self::submit`] for an action that is not in the catalogue.
    pub async fn act<A: Action>(
        &mut self,
        visit: &Visit,
        more: Value,
    ) -> Outcome<Option<A::Output>> {
        if !self.is_submitted() {
            return Ok(None);
        }
        let outcome = async { visit.ops.act::<A>(&visit.actor, self.parse(more)?).await }.await;
        self.keep(outcome)
    }

    /// The result's value, or else the form takes in why it was refused.
    pub fn keep<T>(&mut self, result: Result<T, Error>) -> Outcome<Option<T>> {
        match result {
            Ok(value) => return Ok(Some(value)),
            Err(Error::Invalid(problems)) => self.problems = problems,
            Err(Error::Conflict(reason) | Error::Upstream(reason) | Error::Forbidden(reason)) => {
                self.problems = Problems::one("", reason);
            }
            Err(other) => return Err(other.into()),
        }
        Ok(None)
    }

    /// Shows the problems that an operation finds under `theirs` at the form's field `ours`.
    pub fn relocate(&mut self, theirs: &str, ours: &str) {
        for problem in &mut self.problems.0 {
            if let Some(rest) = problem.field.strip_prefix(theirs) {
                problem.field = format!("{ours}{rest}");
            }
        }
    }

    pub fn status(&self) -> StatusCode {
        if self.problems.is_empty() { StatusCode::OK } else { StatusCode::UNPROCESSABLE_ENTITY }
    }
}

pub fn object(value: Value) -> Map<String, Value> {
    if let Value::Object(fields) = value { fields } else { Map::new() }
}

/// A screen that is mostly one form.
#[derive(Template)]
#[template(path = "web/form_screen.html")]
pub struct FormScreen<'a> {
    form: &'a Form,
    title: &'a str,
    back: (&'a str, &'a str),
    lead: &'a str,
    /// HTML.
    aside: String,
    delete: Option<(String, &'a str)>,
}

impl<'a> FormScreen<'a> {
    /// `back` is the label and address of the screen above it.
    pub fn new(form: &'a Form, title: &'a str, back: (&'a str, &'a str)) -> Self {
        Self { form, title, back, lead: "", aside: String::new(), delete: None }
    }

    pub fn lead(self, lead: &'a str) -> Self {
        Self { lead, ..self }
    }

    pub fn beside(self, aside: Option<impl Template>) -> Self {
        Self { aside: aside.map(|it| it.to_string()).unwrap_or_default(), ..self }
    }

    /// Offers to delete what is being edited, after asking `question`.
    pub fn deleting(self, address: Option<String>, question: &'a str) -> Self {
        Self { delete: address.map(|address| (address, question)), ..self }
    }

    pub async fn show(self, visit: &Visit) -> Outcome {
        visit.show_form(self.title, self.form, &self).await
    }
}

impl Visit {
    /// Shows a screen that holds `form`, with the status that says whether it was refused.
    pub async fn show_form(
        &self,
        title: &str,
        form: &Form,
        content: &(impl Template + Sync),
    ) -> Outcome {
        let screen = self.show(title, content).await?;
        Ok(if form.problems.is_empty() { screen } else { (form.status(), screen).into_response() })
    }
}
