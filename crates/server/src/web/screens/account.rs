//! A person's own password and second factor.

use askama::Template;
use axum::Router;
use belfry_ops::Ops;
use belfry_ops::sign_in::{
    Account, AddSecondFactor, Authenticator, ChangePassword, GetAccount, RemoveSecondFactor,
};
use qrcode::QrCode;
use qrcode::render::svg;
use serde_json::json;

use super::form;
use super::pieces::Snippet;
use crate::web::form::{Fields, Form, FormScreen, Kind};
use crate::web::guard::Outcome;
use crate::web::show::Count;
use crate::web::visit::Visit;

const BACK: (&str, &str) = ("Account", "account");

pub fn routes() -> Router<Ops> {
    Router::new()
        .route("/account", form(account))
        .route("/account/second-factor", form(add_second_factor))
        .route("/account/second-factor/remove", form(remove_second_factor))
}

fn with_passwords(fields: Fields) -> Fields {
    fields
        .with("current_password", |it| it.shown_as(Kind::Password("current-password")))
        .with("password", |it| it.shown_as(Kind::Password("new-password")))
}

#[derive(Template)]
#[template(path = "web/account.html")]
struct AccountScreen<'a> {
    visit: &'a Visit,
    account: Account,
    form: &'a Form,
}

async fn account(visit: Visit) -> Outcome {
    let fields = with_passwords(Fields::of::<ChangePassword>().without(&["session"]));
    let mut form = Form::new(&visit, fields, &(), "Change the password");
    if form.act::<ChangePassword>(&visit, json!({ "session": visit.session() })).await?.is_some() {
        return Ok(visit.done("account", "Your password is changed."));
    }
    let screen =
        AccountScreen { visit: &visit, account: visit.query(GetAccount {}).await?, form: &form };
    visit.show_form("Account", &form, &screen).await
}

#[derive(Template)]
#[template(path = "web/authenticator.html")]
struct Enrolment {
    /// SVG.
    picture: String,
    key: String,
}

#[derive(Template)]
#[template(path = "web/recovery_codes.html")]
struct RecoveryCodes(Snippet);

async fn add_second_factor(visit: Visit) -> Outcome {
    let fields =
        with_passwords(Fields::of::<AddSecondFactor>()).with("key", |it| it.shown_as(Kind::Hidden));
    let mut form =
        Form::new(&visit, fields, &json!({ "key": Authenticator::random().key() }), "Turn it on");
    if let Some(codes) = form.act::<AddSecondFactor>(&visit, json!({})).await? {
        let codes = RecoveryCodes(Snippet { heading: "Recovery codes", text: codes.join("\n") });
        return visit.show("Recovery codes", &codes).await;
    }
    let enrolment = Authenticator::parse(form.text("key")).and_then(|authenticator| {
        let picture = QrCode::new(authenticator.url(&visit.actor.name).as_str()).ok()?;
        let picture = picture.render::<svg::Color<'_>>().build();
        Some(Enrolment {
            picture: picture[picture.find("<svg")?..].into(),
            key: authenticator.key(),
        })
    });
    FormScreen::new(&form, "Add a second factor", BACK)
        .lead("Scan the picture with an authenticator app, and enter the code that it shows.")
        .beside(enrolment)
        .show(&visit)
        .await
}

async fn remove_second_factor(visit: Visit) -> Outcome {
    let mut form =
        Form::new(&visit, with_passwords(Fields::of::<RemoveSecondFactor>()), &(), "Turn it off");
    if form.act::<RemoveSecondFactor>(&visit, json!({})).await?.is_some() {
        return Ok(visit.done("account", "The second factor is off."));
    }
    FormScreen::new(&form, "Remove the second factor", BACK).show(&visit).await
}
