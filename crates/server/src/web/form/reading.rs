//! From what a browser posts to JSON. A control's name is its path, as problems give it.

use serde_json::{Map, Value};

use super::field::listed;
use super::{Entries, Field, Fields, Kind};

/// A field that was not posted has its value from `initial`, or else its default.
pub fn read(
    fields: &Fields,
    prefix: &str,
    posted: Option<&Entries>,
    initial: &Value,
) -> Map<String, Value> {
    let value = |field: &Field| {
        let (path, initial) = (format!("{prefix}{}", field.name), initial.get(&field.name));
        if let Kind::Object(fields) = &field.kind {
            return read(fields, &format!("{path}."), posted, initial.unwrap_or(&Value::Null))
                .into();
        }
        match (posted.filter(|posted| posted.last(&path).is_some()), initial) {
            (Some(posted), Some(Value::String(text)))
                if is_untouched(field, text, posted.last(&path)) =>
            {
                text.as_str().into()
            }
            (Some(posted), _) => read_one(field, &path, posted, initial.unwrap_or(&Value::Null)),
            (None, initial) => initial.unwrap_or(&field.default).clone(),
        }
    };
    fields.0.iter().map(|field| (field.name.clone(), value(field))).collect()
}

/// A control cannot hold every text: a browser changes its line breaks, and a blank reads as nothing.
fn is_untouched(field: &Field, initial: &str, posted: Option<&str>) -> bool {
    matches!(field.kind, Kind::Text | Kind::LongText)
        && posted == Some(&initial.replace("\r\n", "\n").replace('\r', "\n"))
}

fn read_one(field: &Field, path: &str, posted: &Entries, initial: &Value) -> Value {
    let text = posted.last(path).unwrap_or_default();
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    match &field.kind {
        Kind::Flag => (text == "true").into(),
        Kind::Lines => lines().collect(),
        Kind::Pairs => {
            let pairs = lines().map(|line| line.split_once(':').unwrap_or((line, "")));
            pairs.map(|(name, value)| (name.trim(), value.trim())).collect()
        }
        Kind::Several(choices) => {
            let chosen = posted.all(path).iter().filter(|text| !text.is_empty());
            chosen.map(|text| choice(choices, text)).collect()
        }
        Kind::Rows(fields, _) => {
            let rows = (0..).map(|index| (format!("{path}[{index}]"), &initial[index]));
            let rows = rows.take_while(|(row, _)| posted.last(row).is_some());
            rows.map(|(row, initial)| read(fields, &format!("{row}."), Some(posted), initial))
                .collect()
        }
        Kind::One(choices) => choice(choices, text),
        _ if text.trim().is_empty() => field.blank.clone(),
        // What is no number goes on as text, for the operation to refuse and the form to keep.
        Kind::Number | Kind::Id => text.trim().parse().map_or_else(|_| text.into(), Value::Number),
        Kind::Time => in_zone(text, posted.last(&format!("{path}@")).unwrap_or("Z")),
        _ => text.into(),
    }
}

fn choice(choices: &[(Value, String)], text: &str) -> Value {
    let known = choices.iter().map(|(value, _)| value).find(|value| text_of(value) == text);
    known.cloned().unwrap_or_else(|| text.into())
}

/// A browser gives a time without its zone. The script posts the offset beside it.
fn in_zone(text: &str, offset: &str) -> Value {
    format!("{text}{offset}").into()
}

/// A value as its control holds it.
pub fn text_of(value: &Value) -> String {
    let lines = |lines: Vec<String>| lines.join("\n");
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => lines(items.iter().map(text_of).collect()),
        Value::Object(pairs) => {
            lines(pairs.iter().map(|(name, value)| format!("{name}: {}", text_of(value))).collect())
        }
        other => other.to_string(),
    }
}

/// Carries out `show add PATH`, `show remove PATH[N]` or `show raise PATH[N]` on a list of rows.
pub fn rearrange(fields: &Fields, values: &mut Map<String, Value>, action: &str) -> Option<()> {
    let (verb, path) = action.strip_prefix("show ")?.split_once(' ')?;
    let (step, rest) = path.split_once('.').map_or((path, None), |(step, rest)| (step, Some(rest)));
    let (name, index) = match step.strip_suffix(']').and_then(|step| step.split_once('[')) {
        Some((name, index)) => (name, Some(index.parse::<usize>().ok()?)),
        None => (step, None),
    };
    let Kind::Rows(inner, _) = &fields.0.iter().find(|field| field.name == name)?.kind else {
        return None;
    };
    let value = values.get_mut(name)?;
    let mut rows = listed(value).to_vec();
    match (verb, index.filter(|index| *index < rows.len()), rest) {
        (_, Some(index), Some(rest)) => {
            rearrange(inner, rows[index].as_object_mut()?, &format!("show {verb} {rest}"))?;
        }
        ("add", None, None) => rows.push(read(inner, "", None, &Value::Null).into()),
        ("remove", Some(index), None) => drop(rows.remove(index)),
        ("raise", Some(index), None) => rows.swap(index, index.saturating_sub(1)),
        _ => return None,
    }
    *value = rows.into();
    Some(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fields() -> Fields {
        Fields::of_schema(&json!({ "properties": {
            "name": { "type": "string" },
            "note": { "type": ["string", "null"] },
            "retries": { "type": "integer", "default": 2 },
            "active": { "type": "boolean", "default": true },
            "headers": { "type": "object" },
            "start": { "type": "string", "format": "date-time" },
            "rules": { "type": "array", "items": { "properties": {
                "op": { "type": "string", "enum": ["is", "has"], "default": "is" },
            } } },
        } }))
    }

    fn posted(query: &str) -> Map<String, Value> {
        read(&fields(), "", Some(&Entries::parse(query.as_bytes())), &json!({ "name": "kept" }))
    }

    #[test]
    fn each_control_is_read_as_its_schema_says() {
        let query = "note=&retries=&active=false&headers=A:+b:c%0D%0A&start=2030-01-01T09:00\
                     &start@=%2B01:00&rules=&rules[0]=&rules[0].op=has";
        let expected = json!({
            "name": "kept", "note": null, "retries": 2, "active": false, "headers": { "A": "b:c" },
            "start": "2030-01-01T09:00+01:00", "rules": [{ "op": "has" }],
        });
        assert_eq!(Value::from(posted(query)), expected);
    }

    #[test]
    fn text_that_a_control_cannot_hold_is_kept_unless_it_is_edited() {
        let initial = json!({ "name": "a\r\nb", "note": "" });
        let read = |query: &[u8]| read(&fields(), "", Some(&Entries::parse(query)), &initial);
        let untouched = read(b"name=a%0D%0Ab&note=");
        assert_eq!([&untouched["name"], &untouched["note"]], ["a\r\nb", ""]);
        assert_eq!(read(b"name=ab")["name"], "ab");
    }

    #[test]
    fn a_mistake_is_kept_as_it_was_typed() {
        assert_eq!(posted("retries=many")["retries"], "many");
    }

    #[test]
    fn rows_are_added_raised_and_removed() {
        let mut values = posted("rules=&rules[0]=&rules[0].op=has");
        for (action, expected) in [
            ("show add rules", json!([{ "op": "has" }, { "op": "is" }])),
            ("show raise rules[1]", json!([{ "op": "is" }, { "op": "has" }])),
            ("show remove rules[7]", json!([{ "op": "is" }, { "op": "has" }])),
            ("show remove rules[0]", json!([{ "op": "has" }])),
        ] {
            rearrange(&fields(), &mut values, action);
            assert_eq!(values["rules"], expected, "{action}");
        }
    }
}
