//! What the model is told. With a retry it stays within the 4,096 tokens that Ollama gives by
//! default, beyond which a prompt is cut without notice.

use belfry_domain::text::shorten;
use genai::chat::ChatRequest;
use itertools::Itertools;
use serde_json::{Value, json};

use super::masking::{fenced, masked};
use crate::facts::{Group, PublicFacts};
use crate::words::{Brief, ToolCall};
use crate::writer::{Phrases, Report};

/// In characters.
const EVIDENCE_LIMIT: usize = 2500;
const FINDINGS_LIMIT: usize = 2000;
const MOST_GROUPS: usize = 4;

pub struct Prompt {
    system: String,
    situation: String,
}

impl Prompt {
    pub fn new(brief: Brief, draft: &Report, style: &str) -> Self {
        let mut system = include_str!("instructions.md").to_owned();
        if !style.is_empty() {
            system += &format!("\nHouse style, to follow as far as these rules allow:\n{style}\n");
        }
        let situation = format!(
            "Private evidence:\n{}\n\nPublic facts:\n{}\n\nA true draft, to improve on:\n{}",
            fenced(&masked(brief.evidence, EVIDENCE_LIMIT)),
            public_facts(brief.facts),
            json!(draft),
        );
        Self { system, situation }
    }

    pub fn investigation(&self) -> ChatRequest {
        self.request("Call tools if the evidence leaves something unclear. When it is clear, say only: done.")
    }

    /// A new conversation: with tools in it, some servers' schema enforcement swallows the answer.
    pub fn decision(&self, calls: &[ToolCall], refusal: &str) -> ChatRequest {
        let found: Vec<_> = calls.iter().filter(|call| !call.failed).collect();
        let share = FINDINGS_LIMIT / found.len().max(1);
        let findings = found.iter().map(|call| {
            format!(
                "Private result of {}:\n{}\n\n",
                call.name,
                fenced(&shorten(&call.result, share))
            )
        });
        let task = "Answer with one JSON object: \"title\", \"message\", and \"reason\", a short \
                    private note on why you chose these words.";
        self.request(&findings.chain([refusal.to_owned(), task.to_owned()]).join(""))
    }

    fn request(&self, task: &str) -> ChatRequest {
        ChatRequest::from_user(format!("{}\n\n{task}", self.situation)).with_system(&self.system)
    }
}

/// The facts in the words that the public may read, and of bounded size however many fail.
fn public_facts(facts: &PublicFacts) -> Value {
    let phrases = Phrases::of(facts);
    let names = |names: &[String]| {
        (!names.is_empty()).then(|| phrases.names(&names.iter().map(String::as_str).collect_vec()))
    };
    let describe = |group: &Group| {
        without_nulls(json!({
            "services": phrases.names(&group.names()),
            "state": group.degraded().map(|degraded| if degraded { "degraded" } else { "down" }),
            "symptom": group.symptom(),
            "http_status": group.status(),
            "answers": group.slowness().map(|it| phrases.slowness(Some(it))),
            "since": group.since().map(|since| phrases.time(since)),
            "where": group.scope().map(|scope| phrases.place("in", Some(scope)).trim().to_owned()),
            "other_regions": group.healthy_elsewhere().then_some("unaffected"),
        }))
    };
    without_nulls(json!({
        "step": facts.step,
        "failing": facts.groups(MOST_GROUPS).iter().map(describe).collect_vec(),
        "recovered": names(&facts.recovered),
        "state_unknown": names(&facts.unobserved),
        "duration": facts.duration.map(|duration| phrases.duration(duration)),
    }))
}

fn without_nulls(mut object: Value) -> Value {
    if let Value::Object(fields) = &mut object {
        fields.retain(|_, field| !field.is_null());
    }
    object
}
