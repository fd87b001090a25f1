//! Where checks run. A probe is given its monitors' secrets, so only admins manage locations.

mod read;
mod section;
mod write;

use belfry_domain::{Problems, location};
use belfry_store::locations::Location;
use itertools::Itertools;

pub use self::read::{GetLocation, ListLocations, LocationView};
pub(crate) use self::section::Locations;
pub use self::write::{
    CreateLocation, DeleteLocation, NewLocation, ReplaceLocationToken, UpdateLocation, command,
};
use crate::Entry;

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<ListLocations>(),
        Entry::query::<GetLocation>(),
        Entry::command::<CreateLocation>(),
        Entry::command::<UpdateLocation>(),
        Entry::command::<ReplaceLocationToken>(),
        Entry::command::<DeleteLocation>(),
    ]
}

/// The location that `typed` names. A problem names `field`.
pub(crate) fn find<'a>(
    field: &str,
    typed: &str,
    among: &'a [Location],
) -> Result<&'a Location, Problems> {
    let name = location::name(typed);
    among.iter().find(|it| it.name == name).ok_or_else(|| {
        let known = among.iter().map(|it| &it.name).join(", ");
        Problems::one(field, format!("there is no location \"{name}\"; choose from {known}"))
    })
}
