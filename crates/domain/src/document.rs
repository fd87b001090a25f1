//! How much a JSON or YAML document may hold, whether it is Belfry's own or another tool's.

/// Each takes some 70 bytes once read, and can be written in two.
pub const MOST_VALUES: usize = 5_000_000;

/// The JSON reader has no budget, so values are counted beforehand, by what parts them.
pub fn has_too_many_values(text: &str) -> bool {
    text.bytes().filter(|byte| matches!(byte, b',' | b'[')).count() > MOST_VALUES
}
