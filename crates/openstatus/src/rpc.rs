//! The messages of OpenStatus's Connect services, to and from plain JSON.
//!
//! Plain JSON is what its MCP tools speak, so that a method and a tool can share their types. It
//! differs from protobuf's JSON in two ways: an id is a number, and an enum's value is its name in
//! lower case without the prefix.

use std::sync::LazyLock;

use prost_reflect::prost::Message;
use prost_reflect::prost_types::method_options::IdempotencyLevel;
use prost_reflect::{
    DescriptorPool, DeserializeOptions, DynamicMessage, EnumDescriptor, FieldDescriptor, Kind,
    MessageDescriptor, MethodDescriptor, ReflectMessage, SerializeOptions,
};
use serde_json::Value;

static SERVICES: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let compiled = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors"));
    DescriptorPool::decode(compiled.as_slice()).expect("the build compiled them")
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Json,
    Binary,
}

pub struct Method(MethodDescriptor);

impl Method {
    /// `service` is its full name, with the package.
    pub fn find(service: &str, name: &str) -> Option<Self> {
        SERVICES.get_service_by_name(service)?.methods().find(|it| it.name() == name).map(Self)
    }

    pub fn name(&self) -> &str {
        self.0.name()
    }

    pub fn only_reads(&self) -> bool {
        let options = self.0.method_descriptor_proto().options.as_ref();
        options.is_some_and(|it| it.idempotency_level() == IdempotencyLevel::NoSideEffects)
    }

    /// An unknown field or enum name is an error, since ignoring it would drop what was asked for.
    pub fn request(&self, encoding: Encoding, body: &[u8]) -> Result<Value, String> {
        let kind = self.0.input();
        let message = match encoding {
            Encoding::Json => from_json(kind.clone(), body).map_err(|error| error.to_string()),
            Encoding::Binary => {
                DynamicMessage::decode(kind.clone(), body).map_err(|it| it.to_string())
            }
        };
        let message = message.and_then(|it| unknown_field(&it).map_or(Ok(it), Err));
        let message =
            message.map_err(|error| format!("cannot read the {}: {error}", kind.name()))?;
        let options = SerializeOptions::new().stringify_64_bit_integers(false);
        let json = message.serialize_with_options(serde_json::value::Serializer, &options);
        let mut json = json.map_err(|error| error.to_string())?;
        translate(&mut json, &kind, to_plain);
        Ok(json)
    }

    /// Leaves out the keys that the reply has no field for, and the words that its enums lack.
    pub fn reply(
        &self,
        encoding: Encoding,
        mut plain: Value,
    ) -> Result<Vec<u8>, serde_json::Error> {
        let kind = self.0.output();
        translate(&mut plain, &kind, from_plain);
        let options = DeserializeOptions::new().deny_unknown_fields(false);
        let message = DynamicMessage::deserialize_with_options(kind, plain, &options)?;
        match encoding {
            Encoding::Json => serde_json::to_vec(&message),
            Encoding::Binary => Ok(message.encode_to_vec()),
        }
    }
}

/// The plain word of the region that OpenStatus's tools call `name`, if it has such a region.
pub fn region(name: &str) -> Option<String> {
    let regions = SERVICES.get_enum_by_name("openstatus.monitor.v1.Region")?;
    let word = name.to_lowercase().replace('-', "_");
    [format!("fly_{word}"), word].into_iter().find(|word| full_name(&regions, word).is_some())
}

fn from_json(kind: MessageDescriptor, body: &[u8]) -> Result<DynamicMessage, serde_json::Error> {
    let mut reader = serde_json::Deserializer::from_slice(body);
    let message = DynamicMessage::deserialize(kind, &mut reader)?;
    reader.end().map(|()| message)
}

fn unknown_field(message: &DynamicMessage) -> Option<String> {
    fn within(value: &prost_reflect::Value) -> Option<String> {
        match value {
            prost_reflect::Value::List(items) => items.iter().find_map(within),
            other => unknown_field(other.as_message()?),
        }
    }

    match message.unknown_fields().next() {
        Some(it) => Some(format!("{} has no field {}", message.descriptor().name(), it.number())),
        None => message.fields().find_map(|(_, value)| within(value)),
    }
}

/// Gives the replacement for a field's single value, or null to drop it.
type Translation = fn(&FieldDescriptor, Value) -> Value;

fn translate(message: &mut Value, kind: &MessageDescriptor, translation: Translation) {
    let Some(fields) = message.as_object_mut() else { return };
    fields.retain(|name, value| {
        let Some(field) = kind.get_field_by_json_name(name) else { return false };
        let one = |value: &mut Value| {
            match field.kind() {
                _ if field.is_map() => {}
                Kind::Message(inner) => translate(value, &inner, translation),
                _ => *value = translation(&field, value.take()),
            }
            !value.is_null()
        };
        match value {
            Value::Array(items) => {
                items.retain_mut(one);
                true
            }
            value => one(value),
        }
    });
}

fn to_plain(field: &FieldDescriptor, value: Value) -> Value {
    let Some(text) = value.as_str() else { return value };
    let is_id = matches!(field.name().rsplit('_').next(), Some("id" | "ids"));
    match field.kind() {
        Kind::Enum(kind) if text == kind.default_value().name() => Value::Null,
        Kind::Enum(kind) => text[prefix(&kind).len()..].to_lowercase().into(),
        // An id that is present but empty stands for none, and nothing has the id 0.
        _ if is_id && text.is_empty() => 0.into(),
        _ if is_id => text.parse::<i64>().map_or(value, Value::from),
        _ => value,
    }
}

fn from_plain(field: &FieldDescriptor, value: Value) -> Value {
    match (field.kind(), value) {
        (Kind::Enum(kind), Value::String(word)) => full_name(&kind, &word).into(),
        (Kind::String, Value::Number(id)) => id.to_string().into(),
        (_, value) => value,
    }
}

fn prefix(kind: &EnumDescriptor) -> String {
    kind.default_value().name().trim_end_matches("UNSPECIFIED").to_owned()
}

fn full_name(kind: &EnumDescriptor, word: &str) -> Option<String> {
    Some(prefix(kind) + &word.to_uppercase()).filter(|name| kind.get_value_by_name(name).is_some())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn create() -> Method {
        let service = "openstatus.status_report.v1.StatusReportService";
        Method::find(service, "CreateStatusReport").unwrap()
    }

    #[test]
    fn both_encodings_give_the_same_plain_request() {
        let plain =
            json!({ "title": "t", "status": "investigating", "pageId": 1, "notify": false });
        let binary = b"\x0a\x01t\x10\x01\x2a\x011\x38\x00";
        let json = br#"{"title": "t", "status": 1, "page_id": "1", "notify": false}"#;
        assert_eq!(create().request(Encoding::Binary, binary).unwrap(), plain);
        assert_eq!(create().request(Encoding::Json, json).unwrap(), plain);
    }

    #[test]
    fn what_is_unknown_is_named() {
        for (encoding, body, expected) in [
            (Encoding::Json, &br#"{"tilte": "t"}"#[..], "tilte"),
            (Encoding::Json, br#"{"status": "identified"}"#, "identified"),
            (Encoding::Binary, b"\x42\x02\x18\x01", "ComponentImpact has no field 3"),
        ] {
            let error = create().request(encoding, body).unwrap_err();
            assert!(error.contains(expected), "{error}");
        }
    }

    #[test]
    fn a_reply_has_text_ids_and_full_names_and_nothing_that_is_empty_or_foreign() {
        let report = json!({
            "id": 7, "status": "resolved", "title": null, "pageComponentIds": [], "pageId": 1,
        });
        let reply = create().reply(Encoding::Json, json!({ "statusReport": report })).unwrap();
        let expected = r#"{"statusReport":{"id":"7","status":"STATUS_REPORT_STATUS_RESOLVED"}}"#;
        assert_eq!(String::from_utf8(reply).unwrap(), expected);
    }

    #[test]
    fn a_region_is_found_by_the_name_that_tools_give_it() {
        assert_eq!(region("ams").unwrap(), "fly_ams");
        assert_eq!(region("railway_us-west2").unwrap(), "railway_us_west2");
        assert_eq!(region("server"), None);
    }

    proptest! {
        #[test]
        fn any_bytes_are_read_or_refused(body: Vec<u8>) {
            for encoding in [Encoding::Json, Encoding::Binary] {
                prop_assert!(create().request(encoding, &body).map_or(true, |it| it.is_object()));
            }
        }
    }
}
