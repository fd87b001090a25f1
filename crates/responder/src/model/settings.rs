//! Which model to call, worked out from what the operator has set. A key goes only to the
//! provider that it is for.

use std::time::Duration;

use belfry_domain::{Address, Secret, word_enum};
use url::Url;

const GATEWAY: &str = "https://ai-gateway.vercel.sh/v1";
const ANTHROPIC: &str = "https://api.anthropic.com/v1";
const OPENAI: &str = "https://api.openai.com/v1";
const GATEWAY_MODEL: &str = "anthropic/claude-haiku-4.5";
/// A server that has one model loaded takes any name.
const ONLY_MODEL: &str = "default";
/// In characters. It is sent with every request.
const STYLE_LIMIT: usize = 2000;

word_enum! {
    pub enum Api {
        ChatCompletions = "chat",
        Anthropic = "anthropic",
    }
}

/// As the operator gave them. Empty text counts as not set.
#[derive(Debug, Clone)]
pub struct Settings {
    pub model: String,
    pub base_url: Address,
    pub api: Option<Api>,
    pub api_key: Secret,
    pub gateway_key: Secret,
    pub style: String,
    /// For a whole run: tools, decision and retry.
    pub timeout: Duration,
    pub runs_per_hour: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            model: String::new(),
            base_url: Address::default(),
            api: None,
            api_key: Secret::default(),
            gateway_key: Secret::default(),
            style: String::new(),
            timeout: Duration::from_secs(20),
            runs_per_hour: 30,
        }
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum SettingsError {
    #[error(
        "cannot tell which provider serves the model: set AI_GATEWAY_API_KEY, or AGENT_BASE_URL, \
         or AGENT_API_KEY with a claude- or gpt- model in AGENT_MODEL; or unset them all to use \
         the built-in writer"
    )]
    NoProvider,
    #[error("AGENT_BASE_URL must be an http or https URL, such as http://localhost:11434/v1")]
    BaseUrl,
    #[error("AGENT_BASE_URL cannot be used: {0}")]
    NotPermitted(String),
    #[error("AGENT_STYLE is longer than {STYLE_LIMIT} characters")]
    Style,
}

#[derive(Clone)]
pub(super) struct Provider {
    pub api: Api,
    /// Ends with a slash.
    pub base_url: Url,
    pub model: String,
    pub key: Secret,
}

impl Settings {
    pub(super) fn provider(&self) -> Result<Option<Provider>, SettingsError> {
        if self.style.chars().count() > STYLE_LIMIT {
            return Err(SettingsError::Style);
        }
        let (model, has_key) = (self.model.trim(), !self.api_key.is_empty());
        let base_url = match self.base_url.expose() {
            "" if !self.gateway_key.is_empty() => GATEWAY,
            "" if has_key && model.starts_with("claude-") => ANTHROPIC,
            "" if has_key && model.starts_with("gpt-") => OPENAI,
            "" if has_key || !model.is_empty() => return Err(SettingsError::NoProvider),
            "" => return Ok(None),
            given => given,
        };
        let mut base_url = Url::parse(base_url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or(SettingsError::BaseUrl)?;
        let is = |known: &str| {
            known.starts_with(&format!("{}/", base_url.origin().ascii_serialization()))
        };
        let (gateway, anthropic) = (is(GATEWAY), is(ANTHROPIC));
        let api = self.api.unwrap_or(if anthropic { Api::Anthropic } else { Api::ChatCompletions });
        let path = match base_url.path().trim_end_matches('/') {
            "" if api == Api::Anthropic => "/v1/".to_owned(),
            path => format!("{path}/"),
        };
        base_url.set_path(&path);

        let has_gateway_key = !self.gateway_key.is_empty();
        let model = match model {
            "" if gateway || has_gateway_key => GATEWAY_MODEL,
            "" => ONLY_MODEL,
            given => given,
        };
        let key = if gateway && has_gateway_key { &self.gateway_key } else { &self.api_key };
        Ok(Some(Provider { api, base_url, model: model.to_owned(), key: key.clone() }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(
        model: &str,
        base_url: &str,
        key: &str,
        gateway_key: &str,
    ) -> Result<String, SettingsError> {
        let settings = Settings {
            model: model.into(),
            base_url: Address::new(base_url),
            api_key: Secret::new(key),
            gateway_key: Secret::new(gateway_key),
            ..Settings::default()
        };
        let describe =
            |it: Provider| format!("{} {} {} [{}]", it.api, it.base_url, it.model, it.key.expose());
        Ok(settings.provider()?.map_or("none".into(), describe))
    }

    #[test]
    fn the_provider_follows_from_what_is_set() {
        for ([model, base_url, key, gateway_key], expected) in [
            (["", "", "", ""], "none"),
            (
                ["", "", "", "g"],
                "chat https://ai-gateway.vercel.sh/v1/ anthropic/claude-haiku-4.5 [g]",
            ),
            (["claude-x", "", "k", ""], "anthropic https://api.anthropic.com/v1/ claude-x [k]"),
            (
                ["x", "https://api.anthropic.com", "k", ""],
                "anthropic https://api.anthropic.com/v1/ x [k]",
            ),
            (["gpt-x", "", "k", ""], "chat https://api.openai.com/v1/ gpt-x [k]"),
            (
                ["", "http://localhost:8080/v1/", "", ""],
                "chat http://localhost:8080/v1/ default []",
            ),
            (["x", "http://localhost:8080/v1", "", "g"], "chat http://localhost:8080/v1/ x []"),
        ] {
            assert_eq!(chosen(model, base_url, key, gateway_key).unwrap(), expected);
        }
    }

    #[test]
    fn half_a_configuration_is_refused() {
        assert_eq!(chosen("llama3", "", "", ""), Err(SettingsError::NoProvider));
        assert_eq!(chosen("", "", "k", ""), Err(SettingsError::NoProvider));
        assert_eq!(chosen("", "localhost:8080", "", ""), Err(SettingsError::BaseUrl));
    }
}
