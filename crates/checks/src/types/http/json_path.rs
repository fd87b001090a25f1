//! JSONPaths, within limits that keep one from holding the scheduler up.

use serde_json_path::JsonPath;

const LONGEST_PATH: usize = 256;
/// The time to parse a path doubles with each level of filters, and each `..` multiplies the work.
const MOST_FILTERS: usize = 2;
const MOST_PARENTHESES: usize = 6;
const MOST_DESCENTS: usize = 1;

/// The path, and its text with the `$` that may have been left out.
pub(super) fn parse_path(path: &str) -> Result<(JsonPath, String), String> {
    let whole = match path.chars().next() {
        Some('$') => path.to_owned(),
        Some('[' | '.') => format!("${path}"),
        _ => format!("$.{path}"),
    };
    let limits = [("?", MOST_FILTERS), ("(", MOST_PARENTHESES), ("..", MOST_DESCENTS)];
    if let Some((sign, most)) =
        limits.iter().find(|(sign, most)| whole.matches(sign).count() > *most)
    {
        return Err(format!("must hold `{sign}` no more than {most} times"));
    }
    if path.len() > LONGEST_PATH {
        return Err(format!("must be at most {LONGEST_PATH} characters"));
    }
    let path = JsonPath::parse(&whole).map_err(|error| {
        format!("must be a JSONPath such as $.items[0]['a-b'] ({})", error.message())
    })?;
    Ok((path, whole))
}
