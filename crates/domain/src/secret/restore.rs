//! Taking back a value that was sent out masked.

use std::cmp::Reverse;
use std::collections::HashSet;

use itertools::{Itertools, iproduct};
use serde_json::{Map, Value};

use super::{MASK, address};

/// Puts stored secrets back wherever `input` returns their masks. `stored` is revealed JSON of the
/// same shape. A mask that stands for nothing stays, and is refused when the input is parsed.
pub fn restore(input: &mut Value, stored: &Value) {
    match (input, stored) {
        (Value::String(text), Value::String(stored)) if text == MASK => text.clone_from(stored),
        (Value::String(text), Value::String(stored)) if text.contains(MASK) => {
            *text = address::restore(text, stored);
        }
        (Value::Object(fields), Value::Object(stored)) => {
            for (name, field) in fields {
                restore(field, stored.get(name).unwrap_or(&Value::Null));
            }
        }
        (Value::Array(items), Value::Array(stored)) => {
            for (place, origin) in origins(items, stored) {
                restore(&mut items[place], &stored[origin]);
            }
        }
        _ => {}
    }
}

/// Pairs each item that holds a mask with the stored one that it is most like, so that an item that
/// has been moved keeps its own secrets.
fn origins(items: &[Value], stored: &[Value]) -> Vec<(usize, usize)> {
    let masked = items.iter().positions(|item| item.to_string().contains(MASK));
    let mut pairs = iproduct!(masked, 0..stored.len()).collect_vec();
    pairs.sort_by_cached_key(|&(place, origin)| {
        (Reverse(likeness(&items[place], &stored[origin])), place.abs_diff(origin))
    });
    let (mut placed, mut taken) = (HashSet::new(), HashSet::new());
    pairs.retain(|(place, origin)| {
        !placed.contains(place) && taken.insert(*origin) && placed.insert(*place)
    });
    pairs.retain(|&(place, origin)| {
        place == origin || goes_as_before(&items[place], &stored[origin])
    });
    pairs
}

/// A secret follows its item to another place only with its destination, since callers judge a new
/// destination place by place.
fn goes_as_before(item: &Value, stored: &Value) -> bool {
    let mut names = item.as_object().into_iter().chain(stored.as_object()).flat_map(Map::keys);
    names.all(|name| !name.ends_with("url") || is_unchanged(item, stored, name))
}

fn likeness(item: &Value, stored: &Value) -> usize {
    let names = item.as_object().into_iter().flat_map(Map::keys);
    names.filter(|name| is_unchanged(item, stored, name)).count()
}

fn is_unchanged(item: &Value, stored: &Value, name: &str) -> bool {
    let mut field = item[name].clone();
    restore(&mut field, &stored[name]);
    field == stored[name]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_item_keeps_its_own_secret_when_it_is_moved_or_edited() {
        let step = |url: &str, key: &str| json!({ "url": url, "headers": { "Key": key } });
        let stored = json!([step("/a", "one"), step("/b", "two")]);
        for (mut input, expected) in [
            (json!([step("/b", MASK), step("/a", MASK)]), [step("/b", "two"), step("/a", "one")]),
            (json!([step("/b", MASK), step("/c", "new")]), [step("/b", "two"), step("/c", "new")]),
            (json!([step("/c", MASK), step("/d", MASK)]), [step("/c", "one"), step("/d", "two")]),
        ] {
            restore(&mut input, &stored);
            assert_eq!(input, json!(expected));
        }
    }

    #[test]
    fn a_secret_does_not_follow_an_items_looks_to_another_destination() {
        let step = |url, look, key| json!({ "url": url, "name": look, "method": look, "key": key });
        let stored = json!([step("/a", "x", "one"), step("/b", "y", "two")]);
        let mut input = json!([step("/a", "y", MASK), step("/b", "x", MASK)]);
        restore(&mut input, &stored);
        assert_eq!([&input[0]["key"], &input[1]["key"]], [MASK; 2]);
    }
}
