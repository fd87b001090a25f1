//! The settings of the model that words incidents, for every command that may use one.

use std::time::Duration;

use anyhow::Result;
use belfry_domain::Address;
use belfry_net::Network;
use belfry_responder::model::{Api, Settings};
use belfry_responder::words::Author;
use clap::value_parser;

/// The keys, AGENT_API_KEY and AI_GATEWAY_API_KEY, are not flags: a process list would show them.
#[derive(clap::Args)]
#[command(next_help_heading = "Model (optional; its key is AGENT_API_KEY or AI_GATEWAY_API_KEY)")]
pub struct ModelArgs {
    /// The model's id at its provider
    #[arg(long, env, value_name = "ID")]
    agent_model: Option<String>,
    /// The provider's API, such as http://localhost:11434/v1
    #[arg(long, env, value_name = "URL", hide_env_values = true)]
    agent_base_url: Option<String>,
    /// What that API speaks: chat or anthropic [default: chat, except at Anthropic]
    #[arg(long, env, value_name = "API")]
    agent_api: Option<Api>,
    /// House style: the tone to take, and product names in double quotes
    #[arg(long, env, value_name = "TEXT")]
    agent_style: Option<String>,
    /// How long a whole run may take before the built-in writer's words go out
    #[arg(
        long,
        env,
        value_name = "SECONDS",
        default_value_t = Settings::default().timeout.as_secs(),
        value_parser = value_parser!(u64).range(1..=600)
    )]
    agent_timeout_seconds: u64,
    /// How many runs the model gets in any hour
    #[arg(long, env, value_name = "COUNT", default_value_t = Settings::default().runs_per_hour)]
    agent_runs_per_hour: u32,
}

impl ModelArgs {
    pub fn author(&self, network: &Network) -> Result<Author> {
        Ok(Author::new(&self.settings(), network)?)
    }

    pub fn without_hourly_limit(self) -> Self {
        Self { agent_runs_per_hour: u32::MAX, ..self }
    }

    fn settings(&self) -> Settings {
        let key = |name| crate::data::secret(name).unwrap_or_default();
        Settings {
            model: self.agent_model.clone().unwrap_or_default(),
            base_url: Address::new(self.agent_base_url.as_deref().unwrap_or_default()),
            api: self.agent_api,
            api_key: key("AGENT_API_KEY"),
            gateway_key: key("AI_GATEWAY_API_KEY"),
            style: self.agent_style.clone().unwrap_or_default(),
            timeout: Duration::from_secs(self.agent_timeout_seconds),
            runs_per_hour: self.agent_runs_per_hour,
        }
    }
}
