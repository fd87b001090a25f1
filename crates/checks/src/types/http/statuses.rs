//! A set of status codes, written as `200-299,301`.

use std::fmt;
use std::ops::RangeInclusive;

use itertools::Itertools;

const MOST_RANGES: usize = 100;

#[derive(Debug, PartialEq)]
pub(super) struct Statuses(Vec<RangeInclusive<u16>>);

impl Statuses {
    pub fn parse(text: &str) -> Option<Self> {
        let code = |text: &str| text.trim().parse().ok().filter(|code| (100..=999).contains(code));
        let ranges = text.split(',').map(|part| {
            let (low, high) = part.split_once('-').unwrap_or((part, part));
            Some(code(low)?..=code(high)?).filter(|range| !range.is_empty())
        });
        ranges.collect::<Option<Vec<_>>>().filter(|all| all.len() <= MOST_RANGES).map(Self)
    }

    pub fn contains(&self, code: u16) -> bool {
        self.0.iter().any(|range| range.contains(&code))
    }
}

impl fmt::Display for Statuses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ranges = self.0.iter().format_with(",", |range, write| match range.len() {
            1 => write(range.start()),
            _ => write(&format_args!("{}-{}", range.start(), range.end())),
        });
        ranges.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_codes_and_rising_ranges_are_read() {
        for text in ["", "2xx", "299-200", "99", "200,", "200-300-400"] {
            assert_eq!(Statuses::parse(text), None, "{text}");
        }
    }

    proptest! {
        #[test]
        fn a_set_holds_what_it_lists(low in 100..500u16, span in 0..99u16, one in 100..600u16, code in 100..600u16) {
            let set = Statuses::parse(&format!("{low} - {}, {one}", low + span)).unwrap();
            prop_assert_eq!(set.contains(code), code == one || (low..=low + span).contains(&code));
            prop_assert_eq!(Statuses::parse(&set.to_string()), Some(set));
        }
    }
}
