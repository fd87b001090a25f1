//! A condition, read as Gatus reads it: two operands around an operator with a space on each side.

use itertools::Itertools;
use regex::{Regex, escape};

use super::duration;

/// In the order in which Gatus looks for them, each with what it is when its operands swap places.
const OPERATORS: [(&str, &str); 6] =
    [("==", "=="), ("!=", "!="), ("<=", ">="), (">=", "<="), (">", "<"), ("<", ">")];

#[derive(Debug, PartialEq)]
pub struct Condition {
    pub subject: Subject,
    pub operator: &'static str,
    pub operand: String,
}

/// A path is a JSONPath, or empty for the whole body.
#[derive(Debug, PartialEq)]
pub enum Subject {
    Status,
    Connected,
    ResponseTime,
    Certificate,
    Domain,
    Rcode,
    Body(String),
    Length(String),
    Has(String),
    /// One that Belfry does not look at, such as `[IP]`.
    Other,
}

impl Condition {
    /// None unless it compares one placeholder with a constant.
    pub fn parse(text: &str) -> Option<Self> {
        let (left, right, (operator, swapped)) = OPERATORS.iter().find_map(|operators| {
            let sign = format!(" {} ", operators.0);
            let (left, right) = text.split(&sign).next_tuple()?;
            Some((left.trim(), right.trim(), *operators))
        })?;
        match (Subject::parse(left), Subject::parse(right)) {
            (Some(subject), None) => Some(Self { subject, operator, operand: right.into() }),
            (None, Some(subject)) => {
                Some(Self { subject, operator: swapped, operand: left.into() })
            }
            _ => None,
        }
    }

    pub fn orders(&self) -> bool {
        !matches!(self.operator, "==" | "!=")
    }

    /// The operand, unless it is `pat()` or `any()`.
    pub fn literal(&self) -> Option<&str> {
        let is_call = ["pat", "any"].iter().any(|name| argument(name, &self.operand).is_some());
        (!is_call).then_some(&self.operand)
    }

    /// The text of a pattern that only asks whether that text is there.
    pub fn part(&self) -> Option<&str> {
        let part = argument("pat", &self.operand)?.strip_prefix('*')?.strip_suffix('*')?;
        (!part.is_empty() && !part.contains(['*', '?', '[', '\\'])).then_some(part)
    }

    /// A regular expression, without anchors, for what equals the operand.
    pub fn pattern(&self) -> String {
        match (argument("pat", &self.operand), argument("any", &self.operand)) {
            (Some(glob), _) => format!("(?s:{})", of_glob(glob)),
            (_, Some(list)) => {
                format!("(?:{})", list.split(',').map(str::trim).map(escape).join("|"))
            }
            _ => escape(&self.operand),
        }
    }

    /// The operand of an ordering: whole, and a duration in milliseconds.
    pub fn bound(&self) -> Option<i64> {
        let millis = duration(&self.operand).map(|it| it.as_millis() as f64);
        millis.or(self.operand.parse().ok()).map(|number| number as i64)
    }

    /// Gatus's verdict for each value that the placeholder may have.
    pub fn judge(&self) -> Option<impl Fn(&str) -> bool> {
        let (pattern, bound) = (Regex::new(&format!("^{}$", self.pattern())).ok()?, self.bound());
        let holds = move |found: &str| {
            let order = || found.parse().unwrap_or(0).cmp(&bound.unwrap_or(0));
            match self.operator {
                "==" => pattern.is_match(found),
                "!=" => !pattern.is_match(found),
                "<" => order().is_lt(),
                "<=" => order().is_le(),
                ">" => order().is_gt(),
                _ => order().is_ge(),
            }
        };
        Some(holds)
    }

    /// What a placeholder that is true or false must be, if only one of them passes.
    pub fn wanted_truth(&self) -> Option<bool> {
        let holds = self.judge()?;
        (holds("true") != holds("false")).then(|| holds("true"))
    }
}

impl Subject {
    fn parse(text: &str) -> Option<Self> {
        for (name, of_body) in [("len", Self::Length as fn(_) -> _), ("has", Self::Has)] {
            if let Some(inner) = argument(name, text) {
                return Some(match Self::parse(inner) {
                    Some(Self::Body(path)) => of_body(path),
                    _ => Self::Other,
                });
            }
        }
        let (name, rest) = text.strip_prefix('[')?.split_once(']')?;
        Some(match (name.to_uppercase().as_str(), rest) {
            ("STATUS", "") => Self::Status,
            ("CONNECTED", "") => Self::Connected,
            ("RESPONSE_TIME", "") => Self::ResponseTime,
            ("CERTIFICATE_EXPIRATION", "") => Self::Certificate,
            ("DOMAIN_EXPIRATION", "") => Self::Domain,
            ("DNS_RCODE", "") => Self::Rcode,
            ("BODY" | "DNS_ANSWER", "") => Self::Body(String::new()),
            ("BODY", path) => json_path(path).map_or(Self::Other, Self::Body),
            ("IP" | "CONTEXT" | "HEADERS", _) => Self::Other,
            _ => return None,
        })
    }
}

fn argument<'a>(function: &str, text: &'a str) -> Option<&'a str> {
    text.strip_prefix(function)?.strip_prefix('(')?.strip_suffix(')')
}

/// Gatus's keys may hold anything but a dot or a bracket, and JSONPath's must then be quoted.
fn json_path(mut rest: &str) -> Option<String> {
    let mut path = String::from("$");
    while !rest.is_empty() {
        let key;
        (key, rest) = match rest.strip_prefix('.').filter(|it| it.starts_with('[')).unwrap_or(rest)
        {
            quoted if quoted.starts_with("[\"") => quoted[2..].split_once("\"]")?,
            quoted if quoted.starts_with("['") => quoted[2..].split_once("']")?,
            indexed if indexed.starts_with('[') => {
                let (index, after) = indexed[1..].split_once(']')?;
                let index =
                    if index == "*" { "*".into() } else { index.parse::<u32>().ok()?.to_string() };
                (path, rest) = (format!("{path}[{index}]"), after);
                continue;
            }
            plain => {
                let plain = plain.strip_prefix('.')?;
                plain.split_at(plain.find(['.', '[']).unwrap_or(plain.len()))
            }
        };
        path += &crate::monitor::json_step(key);
    }
    Some(path)
}

/// Go's `filepath.Match`, but that Gatus lets `*` pass over slashes.
fn of_glob(glob: &str) -> String {
    let (mut pattern, mut letters, mut in_class) = (String::new(), glob.chars(), false);
    while let Some(letter) = letters.next() {
        match (letter, in_class) {
            ('\\', _) => pattern += &escape(&letters.next().unwrap_or('\\').to_string()),
            ('*', false) => pattern += ".*",
            ('?', false) => pattern += ".",
            ('[', false) | (']', true) => {
                in_class = !in_class;
                pattern.push(letter);
            }
            ('-' | '^', true) => pattern.push(letter),
            _ => pattern += &escape(&letter.to_string()),
        }
    }
    pattern
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_path_is_quoted_where_jsonpath_needs_it() {
        for (gatus, expected) in [
            ("[body].data[0].user-name", "$.data[0]['user-name']"),
            ("[BODY][1].id", "$[1].id"),
            ("[BODY].[1].id", "$[1].id"),
            (r#"[BODY].a["b.c"][*].it's"#, r"$.a['b.c'][*]['it\'s']"),
        ] {
            assert_eq!(Subject::parse(gatus), Some(Subject::Body(expected.into())));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(48))]

        #[test]
        fn any_text_is_read_or_refused(text in r#"(len\(|has\()?\[(BODY|STATUS)\][.\[\]"'é*a1]{0,8}\)? (==|<) (pat\()?[\[\]\\*^a-]{0,6}\)?"#) {
            if let Some(condition) = Condition::parse(&text) {
                condition.wanted_truth();
            }
        }

        #[test]
        fn a_star_stands_for_anything_and_other_signs_for_themselves(
            word in "[a-z.+(){}|$^]{0,6}",
            rest in "[a-z/\n]{0,6}",
        ) {
            let condition = Condition::parse(&format!("[BODY] == pat(<{word}>*)")).unwrap();
            let holds = condition.judge().unwrap();
            let (whole, other) = (format!("<{word}>{rest}"), format!("<{word}!>{rest}"));
            prop_assert!(holds(&whole) && !holds(&other));
        }
    }
}
