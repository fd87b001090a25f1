//! A request to any URL. It always has a `webhook-id`, by which a receiver can drop a repeat.

mod payload;
mod template;

use std::collections::BTreeMap;

use belfry_domain::alert::{Event, Style};
use belfry_domain::{Problems, word_enum};
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderName, HeaderValue};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Provider;
use crate::fields::{Hook, Token};
use crate::{Error, Message, Sender, signature};

const MOST_HEADERS: usize = 32;
const OWN_HEADERS: [&str; 5] =
    ["content-length", "transfer-encoding", "webhook-id", "webhook-timestamp", "webhook-signature"];

/// Sends JSON, or a body of your own, to any URL.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Webhook {
    /// Where to send it. Redirects are not followed.
    url: Hook,
    /// The request's method.
    #[serde(default)]
    method: Method,
    /// Whose shape the body has. OpenStatus's has only down, degraded and up.
    #[serde(default)]
    payload: Payload,
    /// A body in place of the payload, with `{{placeholders}}` for the default payload's keys.
    body_template: Option<String>,
    /// How the body is encoded, and so how a template's values are escaped.
    #[serde(default)]
    content_type: Encoding,
    /// Sent with every request.
    #[serde(default)]
    #[schemars(extend("writeOnly" = true))]
    headers: BTreeMap<String, Token>,
    /// Signs each request as Standard Webhooks does: `whsec_` and then 24 to 64 bytes in base64.
    secret: Option<Token>,
}

word_enum! {
    #[derive(Default)]
    enum Method {
        #[default]
        Post = "POST",
        Put = "PUT",
        Patch = "PATCH",
    }
}

word_enum! {
    #[derive(Default)]
    enum Payload {
        #[default]
        VigilantVole = "vigilant_vole",
        OpenStatus = "openstatus",
    }
}

word_enum! {
    #[derive(Default)]
    enum Encoding {
        #[default]
        Json = "json",
        Form = "form",
        Text = "text",
    }
}

impl Provider for Webhook {
    const LABEL: &str = "Webhook";
    const STYLE: Style = Style::Single;

    fn destination(&self) -> String {
        self.url.to_string()
    }

    fn problems(&self) -> Problems {
        let mut problems = self.headers().err().unwrap_or_default();
        if self.secret.as_deref().is_some_and(|secret| signature::key(secret).is_none()) {
            problems.add("secret", signature::MALFORMED);
        }
        let is_plain = self.body_template.is_none() && self.content_type == Encoding::Json;
        if self.payload == Payload::OpenStatus && !is_plain {
            problems.add("payload", "openstatus is always JSON, and takes no body_template");
        }
        if let Some(template) = &self.body_template {
            problems.extend(template::problems(template, self.content_type).under("body_template"));
        }
        problems
    }

    fn takes(&self, event: Event) -> bool {
        self.payload != Payload::OpenStatus || payload::openstatus_status(event).is_some()
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let body = match (self.payload, &self.body_template, self.content_type) {
            (Payload::OpenStatus, ..) => payload::openstatus(&message.alert).to_string(),
            (_, Some(template), encoding) => {
                template::fill(template, message, encoding).map_err(Error::permanent)?
            }
            (_, None, Encoding::Json) => payload::standard(message).to_string(),
            (_, None, Encoding::Form) => template::form(&payload::standard(message)),
            (_, None, Encoding::Text) => message.alert.summary(),
        };
        let method = match self.method {
            Method::Post => http::Method::POST,
            Method::Put => http::Method::PUT,
            Method::Patch => http::Method::PATCH,
        };
        let headers = self.headers().map_err(Error::permanent)?;
        let request = sender.http().request(method, &self.url).headers(headers);
        let (secret, now) = (self.secret.as_deref(), sender.clock.now());
        sender.send(signature::with_body(request, &message.id, body, secret, now)?).await
    }
}

impl Webhook {
    fn headers(&self) -> Result<HeaderMap, Problems> {
        if self.headers.len() > MOST_HEADERS {
            return Err(Problems::one("headers", format!("must be at most {MOST_HEADERS}")));
        }
        let content_type = HeaderValue::from_static(match self.content_type {
            Encoding::Json => "application/json",
            Encoding::Form => "application/x-www-form-urlencoded",
            Encoding::Text => "text/plain; charset=utf-8",
        });
        let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, content_type)]);
        for (name, value) in &self.headers {
            let refuse = |reason| Err(Problems::one(format!("headers.{name}"), reason));
            match (name.parse::<HeaderName>(), value.parse()) {
                (Ok(name), _) if OWN_HEADERS.contains(&name.as_str()) => {
                    return refuse("is set by Belfry");
                }
                (Ok(name), Ok(value)) => headers.insert(name, value),
                _ => return refuse("is not a valid header"),
            };
        }
        Ok(headers)
    }
}
