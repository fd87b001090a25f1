//! The words: the built-in writer, the fact check, the model and the evaluation.

mod built_in;
mod fact_check;
mod model;
mod tools;

use std::time::Duration;

use belfry_domain::Address;
use belfry_net::{Network, Policy};
use belfry_responder::eval::{SCENARIOS, Scenario};
use belfry_responder::model::Settings;
use belfry_responder::words::Author;
use belfry_testkit::model::ScriptedModel;

fn scenario(name: &str) -> &'static Scenario {
    SCENARIOS.iter().find(|it| it.name == name).unwrap_or_else(|| panic!("no scenario {name}"))
}

fn settings(model: &ScriptedModel) -> Settings {
    let base_url = Address::new(&model.base_url);
    Settings { base_url, timeout: Duration::from_secs(60), ..Settings::default() }
}

fn author(settings: &Settings) -> Author {
    Author::new(settings, &Network::new(Policy::default())).unwrap()
}
