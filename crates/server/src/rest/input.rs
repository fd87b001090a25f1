//! A request's path, query and body, as one object of an operation's fields.

use std::sync::OnceLock;

use axum::extract::Request;
use axum::http::StatusCode;
use belfry_ops::{Body, Entry, Error, Route, config};
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::Failure;
use crate::body;
use crate::describe::schema;

const LARGEST_JSON: usize = 2 << 20;

pub struct Endpoint {
    pub entry: &'static Entry,
    pub route: Route,
    /// The input's fields, each with whether it is text. Found on first use, to keep the start light.
    fields: OnceLock<Vec<(String, bool)>>,
}

impl Endpoint {
    pub fn of(entry: &'static Entry) -> Option<Self> {
        Some(Self { entry, route: entry.about.route?, fields: OnceLock::new() })
    }

    pub async fn input(&self, request: Request) -> Result<Map<String, Value>, Failure> {
        let (request, body) = request.into_parts();
        let mut input = match self.route.body {
            Body::None => Map::new(),
            Body::Fields => match json(body).await? {
                Value::Object(fields) => fields,
                Value::Null => Map::new(),
                _ => return Err(Error::BadRequest("the body must be a JSON object".into()).into()),
            },
            Body::Field(name) => Map::from_iter([(name.into(), json(body).await?)]),
            Body::Text(name) => {
                let text = String::from_utf8(body::read(body, config::LARGEST).await?.into());
                let text =
                    text.map_err(|_| Error::BadRequest("the body must be UTF-8 text".into()))?;
                Map::from_iter([(name.into(), text.into())])
            }
        };

        let query =
            request.uri.query().filter(|_| self.route.body != Body::Fields).unwrap_or_default();
        for (name, text) in
            url::form_urlencoded::parse(query.as_bytes()).filter(|it| !it.1.is_empty())
        {
            if let Some(value) = self.typed(&name, &text) {
                input.entry(name).or_insert(value);
            }
        }
        for (pattern, segment) in self.route.path.split('/').zip(request.uri.path().split('/')) {
            if let Some(name) = schema::parameter(pattern) {
                let value = self.typed(name, &percent_decode_str(segment).decode_utf8_lossy());
                input.extend(value.map(|value| (name.to_owned(), value)));
            }
        }
        Ok(input)
    }

    /// None for a field that the input lacks. What is not of its type is left for parsing to refuse.
    fn typed(&self, name: &str, text: &str) -> Option<Value> {
        let fields = self.fields.get_or_init(|| {
            let input = schema::input(self.entry);
            let fields = schema::properties(&input);
            fields.map(|(name, it)| (name.clone(), schema::types(it).contains(&"string"))).collect()
        });
        let (_, is_text) = fields.iter().find(|(field, _)| field == name)?;
        let literal = (!is_text).then(|| text.to_ascii_lowercase().parse().ok()).flatten();
        Some(literal.unwrap_or_else(|| text.into()))
    }
}

/// Null when it is empty.
async fn json(body: axum::body::Body) -> Result<Value, Failure> {
    let bytes = body::read(body, LARGEST_JSON).await?;
    if bytes.trim_ascii().is_empty() {
        return Ok(Value::Null);
    }
    let refuse =
        |error| Failure::new(StatusCode::BAD_REQUEST, format!("the body is not JSON: {error}"));
    serde_json::from_slice(&bytes).map_err(refuse)
}
