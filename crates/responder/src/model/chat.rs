//! One request to the provider. A reply is returned only if the model finished it: providers
//! report truncation, refusal and even some errors with HTTP 200.

use std::time::Duration;

use belfry_domain::secret::scrub;
use belfry_domain::text::shorten;
use belfry_net::{Chooser, Clock, Failure, Network, Outbound, Reply};
use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ChatRequest, ChatResponse, JsonSpec, ReasoningEffort, StopReason};
use genai::resolver::{AuthData, Endpoint};
use genai::{Client, Error, ModelIden, ServiceTarget, webc};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout_at};

use super::forwarder::{self, Forwarder};
use super::settings::{Api, Provider, SettingsError};
use crate::words::ModelRun;

/// Reasoning counts against this too.
const OUTPUT_TOKENS: u32 = 2048;
const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];

pub struct Chat {
    client: Client,
    http: Outbound,
    provider: Provider,
}

impl Chat {
    pub fn new(provider: Provider, network: &Network) -> Result<Self, SettingsError> {
        let http = network.http(Chooser::Operator).clone();
        let bare = http.client_for(&provider.base_url);
        let bare = bare.map_err(|refusal| SettingsError::NotPermitted(refusal.to_string()))?;
        let client = Client::builder().with_reqwest(bare.clone()).build();
        let client = client.expect("with its HTTP client given, it cannot fail");
        Ok(Self { client, http, provider })
    }

    pub fn model(&self) -> &str {
        &self.provider.model
    }

    /// Counts the tokens in `run`. The error completes the sentence "the model …".
    pub async fn ask(
        &self,
        request: &ChatRequest,
        schema: Option<JsonSpec>,
        deadline: Instant,
        run: &mut ModelRun,
    ) -> Result<ChatResponse, String> {
        let options = self.options(request, schema);
        // A little past the deadline, so that the deadline is what explains a silence.
        let patience = deadline.duration_since(Instant::now()) + Duration::from_secs(1);
        let door = Forwarder::open(&self.http, &self.provider.base_url, patience).await;
        let door = door.map_err(|error| format!("could not be asked: {error}"))?;
        let reply = timeout_at(deadline, self.send(&door, request, &options, deadline)).await;
        let reply = reply.map_err(|_| "did not answer in time")?;
        let checked = reply.map_err(|error| describe(&error)).and_then(|reply| {
            let tokens = |count: Option<i32>| u64::try_from(count.unwrap_or(0)).unwrap_or(0);
            run.input_tokens += tokens(reply.usage.prompt_tokens);
            run.output_tokens += tokens(reply.usage.completion_tokens);
            unfinished(&reply).map_or(Ok(reply), Err)
        });
        // Providers echo the key that they refuse.
        let key = [self.provider.key.expose().to_owned()];
        checked.map_err(|failure| shorten(&scrub(&failure, &key), 300).into_owned())
    }

    async fn send(
        &self,
        door: &Forwarder,
        request: &ChatRequest,
        options: &ChatOptions,
        deadline: Instant,
    ) -> Result<ChatResponse, Box<Error>> {
        let mut delays = RETRY_DELAYS.into_iter();
        loop {
            let error = match self
                .client
                .exec_chat(self.target(door), request.clone(), Some(options))
                .await
            {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            match delays.next().and_then(|usual| retry_delay(&error, usual)) {
                Some(delay) if delay < deadline.duration_since(Instant::now()) => {
                    sleep(delay).await
                }
                _ => return Err(error.into()),
            }
        }
    }

    fn target(&self, door: &Forwarder) -> ServiceTarget {
        let Provider { api, model, key, .. } = &self.provider;
        let adapter = match api {
            Api::ChatCompletions => AdapterKind::OpenAI,
            Api::Anthropic => AdapterKind::Anthropic,
        };
        ServiceTarget {
            endpoint: Endpoint::from_owned(door.base_url.as_str()),
            // The library insists on a key, and a local server ignores it.
            auth: AuthData::from_single(if key.is_empty() { "none" } else { key.expose() }),
            model: ModelIden::new(adapter, model.as_str()),
        }
    }

    /// No temperature and no forced tool: current models refuse the one or the other.
    fn options(&self, request: &ChatRequest, schema: Option<JsonSpec>) -> ChatOptions {
        let Provider { api, base_url, model, .. } = &self.provider;
        let mut options = ChatOptions::default()
            .with_max_tokens(OUTPUT_TOKENS)
            .with_capture_raw_body(true)
            .with_normalize_reasoning_content(true);
        options.response_format = schema.map(Into::into);
        if *api == Api::ChatCompletions {
            // A budget sends nothing on this API. With no effort at all, the library would take
            // the end of a name such as `qwen3-max` for one.
            let none = request.tools.is_some() && calls_tools_only_without_reasoning(model);
            options.reasoning_effort =
                Some(if none { ReasoningEffort::Zero } else { ReasoningEffort::Budget(0) });
        }
        if base_url.host_str() == Some("openrouter.ai") {
            // Otherwise it may choose a host that ignores the schema.
            options.extra_body = Some(json!({ "provider": { "require_parameters": true } }));
        }
        options
    }
}

/// GPT-5.4 and later.
fn calls_tools_only_without_reasoning(model: &str) -> bool {
    let version = model.strip_prefix("gpt-").and_then(|rest| rest.split('-').next()).unwrap_or("");
    let numbers: Vec<u32> = version.split('.').map_while(|part| part.parse().ok()).collect();
    numbers.as_slice() >= [5, 4].as_slice()
}

fn unfinished(reply: &ChatResponse) -> Option<String> {
    let body = reply.captured_raw_body.as_ref().unwrap_or(&Value::Null);
    if !body["error"].is_null() {
        return Some(format!("failed: {}", body["error"]));
    }
    if body["choices"][0]["message"]["refusal"].as_str().is_some_and(|it| !it.is_empty()) {
        return Some("refused to answer".into());
    }
    match &reply.stop_reason {
        Some(StopReason::Completed(_) | StopReason::ToolCall(_)) => None,
        Some(StopReason::ContentFilter(_)) => Some("refused to answer".into()),
        Some(other) => Some(format!("stopped early ({other})")),
        None => Some("sent a reply with no ending".into()),
    }
}

/// Retries what the providers' own clients do.
fn retry_delay(error: &Error, usual: Duration) -> Option<Duration> {
    let Error::WebModelCall { webc_error, .. } = error else { return None };
    let webc::Error::ResponseFailedStatus { status, body, headers } = webc_error else {
        return matches!(webc_error, webc::Error::Reqwest(_)).then_some(usual);
    };
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let passing =
        matches!(status.as_u16(), 408 | 409 | 429 | 500..) && !body.contains("insufficient_quota");
    let asked = header("retry-after-ms").and_then(|ms| ms.parse().ok()).map(Duration::from_millis);
    let reply = Reply {
        status: *status,
        headers: (**headers).clone(),
        body: Default::default(),
        is_whole: false,
    };
    let asked = asked.or_else(|| reply.retry_after(Clock::system().now()));
    header("x-should-retry").map_or(passing, |it| it == "true").then(|| asked.unwrap_or(usual))
}

/// The library's own descriptions hold the whole request.
fn describe(error: &Error) -> String {
    match error {
        Error::WebModelCall { webc_error, .. } => match webc_error {
            webc::Error::ResponseFailedStatus { body, headers, .. }
                if headers.contains_key(forwarder::FAILED) =>
            {
                body.clone()
            }
            webc::Error::ResponseFailedStatus { status, body, .. } => {
                format!("answered HTTP {}: {body}", status.as_u16())
            }
            webc::Error::Reqwest(error) => {
                format!("could not be reached: {}", Failure::of_exchange(error))
            }
            _ => "answered with something other than JSON".into(),
        },
        Error::ChatResponseGeneration { cause, .. } => {
            format!("sent a reply that cannot be read: {cause}")
        }
        other => format!("could not be asked: {other}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_newer_gpt_models_are_told_not_to_reason() {
        let told = ["gpt-4o", "gpt-5-mini", "gpt-5.4-mini", "gpt-5.10", "gpt-6", "gpt-oss:20b"]
            .map(calls_tools_only_without_reasoning);
        assert_eq!(told, [false, false, true, true, true, false]);
    }
}
