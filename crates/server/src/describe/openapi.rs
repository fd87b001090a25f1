//! OpenAPI 3.1.

use belfry_domain::word::Word;
use belfry_ops::{Body, Entry, Method, Route, config};
use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::schema;
use crate::rest::{ErrorReply, PREFIX};

/// For the shapes of replies, which are named once and referred to.
pub fn reply_generator() -> SchemaGenerator {
    let settings = SchemaSettings::draft2020_12().for_serialize();
    settings.with(|it| it.definitions_path = "/components/schemas".into()).into_generator()
}

pub fn named_shapes(generator: &mut SchemaGenerator) -> Map<String, Value> {
    let tidied = |(name, shape)| Some((name, schema::tidied(Schema::try_from(shape).ok()?)));
    generator.take_definitions(false).into_iter().filter_map(tidied).collect()
}

pub fn document() -> Value {
    let mut generator = reply_generator();
    let mut paths = json!({});
    for (subject, entries) in belfry_ops::catalogue() {
        for (entry, route) in entries.iter().filter_map(|entry| Some((entry, entry.about.route?))) {
            let mut operation = request(entry, route);
            operation["tags"] = json!([subject]);
            operation["responses"] = responses(entry, route, &mut generator);
            paths[format!("{PREFIX}{}", route.path)][route.method.as_str().to_lowercase()] =
                operation;
        }
    }
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Belfry", "version": env!("CARGO_PKG_VERSION") },
        "security": [{ "token": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            "schemas": named_shapes(&mut generator),
        },
    })
}

fn request(entry: &Entry, route: Route) -> Value {
    let mut input = schema::input(entry);
    let description =
        format!("{} Needs the {} role.", schema::take_description(&mut input), entry.about.role);
    let in_path: Vec<_> = route.path.split('/').filter_map(schema::parameter).collect();

    let mut parameters = Vec::new();
    for (name, field) in schema::properties(&input) {
        let place = match route.body {
            _ if in_path.contains(&name.as_str()) => "path",
            Body::Fields => continue,
            Body::Field(body) | Body::Text(body) if body == name => continue,
            _ => "query",
        };
        let required = schema::is_required(&input, name);
        parameters
            .push(json!({ "name": name, "in": place, "required": required, "schema": field }));
    }
    let content = match route.body {
        Body::None => None,
        Body::Fields => Some(json!({ "application/json": { "schema": without(input, &in_path) } })),
        Body::Field(name) => {
            Some(json!({ "application/json": { "schema": input["properties"][name] } }))
        }
        Body::Text(_) => {
            let mut document = config::schema();
            document.remove("$schema");
            let document = json!({ "schema": schema::tidied(document) });
            Some(json!({ "application/json": document, "application/yaml": document }))
        }
    };

    let mut operation = json!({
        "operationId": entry.about.name,
        "summary": schema::title(entry),
        "description": description,
        "parameters": parameters,
    });
    if let Some(content) = content {
        operation["requestBody"] = json!({ "required": true, "content": content });
    }
    operation
}

fn without(mut object: Value, names: &[&str]) -> Value {
    if let Some(Value::Object(properties)) = object.get_mut("properties") {
        properties.retain(|name, _| !names.contains(&name.as_str()));
    }
    if let Some(Value::Array(required)) = object.get_mut("required") {
        required.retain(|name| names.iter().all(|left_out| name != left_out));
    }
    object
}

fn responses(entry: &Entry, route: Route, generator: &mut SchemaGenerator) -> Value {
    let with_json = |description, shape: Schema| json!({ "description": description, "content": { "application/json": { "schema": shape } } });
    let mut responses = json!({ "default": with_json("Refused or failed", generator.subschema_for::<ErrorReply>()) });
    if !entry.has_output {
        responses["204"] = json!({ "description": "Done" });
        return responses;
    }
    let mut done = with_json("Done", (entry.output)(generator));
    for media_type in entry.files {
        done["content"][media_type] = json!({});
    }
    responses[if route.creates { "201" } else { "200" }] = done;
    if route.method == Method::Get {
        responses["304"] = json!({ "description": "The ETag in If-None-Match still holds" });
    }
    responses
}
