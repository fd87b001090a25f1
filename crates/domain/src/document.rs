//! YAML or JSON as people write it, within limits: Belfry's configuration, and other tools'.

use serde::de::{DeserializeOwned, DeserializeSeed};
use serde_json::Value;

/// In bytes; room for some 200,000 monitors.
pub const LARGEST: usize = 32 << 20;
/// Each takes some 70 bytes once read, and can be written in two.
const MOST_NODES: usize = 5_000_000;

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("is larger than {} MiB", LARGEST >> 20)]
    TooLarge,
    #[error("has more than {MOST_NODES} values")]
    TooManyValues,
    #[error("is not valid YAML or JSON: {0}")]
    Invalid(String),
}

/// With anchors and merge keys resolved.
pub fn parse(text: &str) -> Result<Value, Unreadable> {
    if text.len() > LARGEST {
        return Err(Unreadable::TooLarge);
    }
    // The JSON reader has no budget, so its values are counted beforehand, by what parts them.
    if text.bytes().filter(|byte| matches!(byte, b',' | b'[')).count() > MOST_NODES {
        return Err(Unreadable::TooManyValues);
    }
    // JSON allows a few characters that YAML does not. Its mistakes are explained as YAML's.
    serde_json::from_str(text).or_else(|_| read(text))
}

pub fn read<T: DeserializeOwned>(text: &str) -> Result<T, Unreadable> {
    serde_saphyr::from_str_with_options(text, options()).map_err(explain)
}

pub fn read_with<T>(
    text: &str,
    seed: impl for<'de> DeserializeSeed<'de, Value = T>,
) -> Result<T, Unreadable> {
    serde_saphyr::with_deserializer_from_str_with_options(text, options(), |from| {
        seed.deserialize(from)
    })
    .map_err(explain)
}

fn options() -> serde_saphyr::Options {
    serde_saphyr::options! {
        // So that `responder: off` is a word, and a PIN keeps its leading zero.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        // A snippet could quote a secret.
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: 32,
            max_nodes: MOST_NODES,
            max_events: 2 * MOST_NODES,
            max_aliases: MOST_NODES,
            max_merge_keys: MOST_NODES,
            max_total_scalar_bytes: 2 * LARGEST,
            // One block of defaults shared by every monitor is ordinary.
            enforce_alias_anchor_ratio: false,
        },
    }
}

fn explain(error: serde_saphyr::Error) -> Unreadable {
    Unreadable::Invalid(error.render_with_formatter(&serde_saphyr::UserMessageFormatter))
}
