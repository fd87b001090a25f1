//! The model's answer. It holds words and nothing else: no id, page or action comes from a model.

use genai::chat::JsonSpec;
use serde::Deserialize;
use serde_json::json;

#[derive(Debug, PartialEq, Deserialize)]
pub struct Decision {
    pub title: String,
    pub message: String,
    pub reason: String,
}

impl Decision {
    /// Keeps to what every provider's strict mode takes, so lengths are left to the fact check.
    pub fn schema() -> JsonSpec {
        let text = json!({ "type": "string" });
        let schema = json!({
            "type": "object",
            "properties": { "title": text, "message": text, "reason": text },
            "required": ["title", "message", "reason"],
            "additionalProperties": false,
        });
        JsonSpec::new("decision", schema)
    }

    /// Local servers may fence the object or put reasoning before it, so the last one counts.
    pub fn parse(reply: &str) -> Option<Self> {
        reply.rmatch_indices('{').take(20).find_map(|(start, _)| {
            serde_json::Deserializer::from_str(&reply[start..]).into_iter().next()?.ok()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_object_is_found_among_other_text_and_must_be_whole() {
        let reply =
            "So {maybe}:\n```json\n{\"title\":\"a {b}\",\"message\":\"c\",\"reason\":\"d\"}\n```";
        assert_eq!(Decision::parse(reply).unwrap().title, "a {b}");
        assert_eq!(Decision::parse(r#"{"title":"a","message":1,"reason":"d"}"#), None);
        assert_eq!(Decision::parse(r#"{"title":"a"}"#), None);
    }
}
