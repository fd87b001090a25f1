//! Closed enums that travel as one word: in JSON, in schemas, in the database and in files.

#[doc(hidden)]
pub use {schemars, serde};

/// An enum declared with [`word_enum!`](crate::word_enum).
pub trait Word: Copy + 'static {
    const ALL: &'static [Self];

    fn as_str(self) -> &'static str;

    /// Letter case and surrounding space do not matter, since people type these.
    fn from_word(word: &str) -> Result<Self, UnknownWord> {
        let known = Self::ALL.iter().copied();
        known.clone().find(|it| it.as_str().eq_ignore_ascii_case(word.trim())).ok_or_else(|| {
            UnknownWord { found: word.to_owned(), known: known.map(Self::as_str).collect() }
        })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("`{found}` is not one of {}", known.join(", "))]
pub struct UnknownWord {
    found: String,
    known: Vec<&'static str>,
}

/// Declares an enum with the word for each variant. Variants order as they are listed.
#[macro_export]
macro_rules! word_enum {
    ($(#[$meta:meta])* $vis:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $word:literal),+ $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis enum $name { $($(#[$variant_meta])* $variant),+ }

        const _: () = {
            use ::std::{borrow::Cow, fmt, result::Result};
            use $crate::word::{UnknownWord, Word, schemars, serde};

            impl Word for $name {
                const ALL: &'static [Self] = &[$(Self::$variant),+];

                fn as_str(self) -> &'static str {
                    match self { $(Self::$variant => $word),+ }
                }
            }

            impl fmt::Display for $name {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    f.pad(self.as_str())
                }
            }

            impl ::std::str::FromStr for $name {
                type Err = UnknownWord;

                fn from_str(word: &str) -> Result<Self, UnknownWord> {
                    Self::from_word(word)
                }
            }

            impl serde::Serialize for $name {
                fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                    to.serialize_str(self.as_str())
                }
            }

            impl<'de> serde::Deserialize<'de> for $name {
                fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                    let word = <String as serde::Deserialize>::deserialize(from)?;
                    Self::from_word(&word).map_err(serde::de::Error::custom)
                }
            }

            impl schemars::JsonSchema for $name {
                fn schema_name() -> Cow<'static, str> {
                    stringify!($name).into()
                }

                fn inline_schema() -> bool {
                    true
                }

                fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                    schemars::json_schema!({ "type": "string", "enum": [$($word),+] })
                }
            }
        };
    };
}

#[cfg(test)]
mod tests {
    use crate::monitor::Status;

    #[test]
    fn a_word_is_read_in_any_case_and_a_wrong_one_lists_the_choices() {
        assert_eq!(" Down ".parse::<Status>().unwrap(), Status::Down);
        let error = "dwon".parse::<Status>().unwrap_err().to_string();
        assert!(error.starts_with("`dwon` is not one of unknown, up, degraded"), "{error}");
    }
}
