//! The sentences of each language, compiled in. A test holds every language to the English ids.

use std::collections::HashMap;
use std::sync::LazyLock;

use belfry_domain::incident::Language;
use belfry_domain::word::Word;
use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};

pub struct Catalogue(FluentBundle<FluentResource>);

/// The message `id`, with its variables filled in.
macro_rules! say {
    ($catalogue:expr, $id:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $catalogue.format($id, [$((stringify!($name), fluent_bundle::FluentValue::from($value))),*])
    };
}
pub(super) use say;

fn source(language: Language) -> &'static str {
    match language {
        Language::English => include_str!("../../catalogue/en.ftl"),
        Language::German => include_str!("../../catalogue/de.ftl"),
        Language::French => include_str!("../../catalogue/fr.ftl"),
        Language::Spanish => include_str!("../../catalogue/es.ftl"),
        Language::Japanese => include_str!("../../catalogue/ja.ftl"),
    }
}

impl Catalogue {
    pub fn of(language: Language) -> &'static Self {
        static ALL: LazyLock<HashMap<Language, Catalogue>> =
            LazyLock::new(|| Language::ALL.iter().map(|&it| (it, Catalogue::load(it))).collect());
        &ALL[&language]
    }

    fn load(language: Language) -> Self {
        let resource = FluentResource::try_new(source(language).into());
        let locale = language.as_str().parse().expect("a language's word is its tag");
        let mut bundle = FluentBundle::new_concurrent(vec![locale]);
        // Isolation marks would end up in titles, feeds and other people's databases.
        bundle.set_use_isolating(false);
        bundle.add_resource(resource.expect("the catalogue parses")).expect("ids are distinct");
        Self(bundle)
    }

    pub(super) fn format<'a, const N: usize>(
        &self,
        id: &str,
        variables: [(&'a str, fluent_bundle::FluentValue<'a>); N],
    ) -> String {
        let pattern = self.0.get_message(id).and_then(|message| message.value());
        let pattern = pattern.unwrap_or_else(|| panic!("the catalogue lacks `{id}`"));
        let (variables, mut errors) = (FluentArgs::from_iter(variables), Vec::new());
        let text = self.0.format_pattern(pattern, Some(&variables), &mut errors);
        debug_assert!(errors.is_empty(), "{id}: {errors:?}");
        text.into_owned()
    }

    /// The name of a place or a continent.
    pub fn name(&self, place: impl Word) -> String {
        say!(self, &format!("place-{}", place.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::facts::{Continent, Place};

    fn ids(language: Language) -> BTreeSet<&'static str> {
        let definitions =
            source(language).lines().filter(|line| line.starts_with(char::is_alphabetic));
        definitions
            .filter_map(|line| line.split(' ').next())
            .filter(|id| !id.starts_with("en-"))
            .collect()
    }

    #[test]
    fn every_language_has_every_message_and_names_every_place() {
        for &language in Language::ALL {
            assert_eq!(ids(language), ids(Language::English), "{language}");
            let catalogue = Catalogue::of(language);
            assert!(Place::ALL.iter().all(|&place| !catalogue.name(place).is_empty()));
            assert!(Continent::ALL.iter().all(|&place| !catalogue.name(place).is_empty()));
        }
    }
}
