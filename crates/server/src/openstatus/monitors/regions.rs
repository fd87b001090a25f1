//! Regions, which are locations.
//!
//! To a tool every location is a region, by its name. Connect's regions are a closed list, so there
//! a location is a region if it has the name of one, and otherwise a private location.

use belfry_domain::history::SERVER;
use belfry_domain::id::LocationId;
use belfry_openstatus::rpc::region;
use belfry_ops::{Error, Result};
use belfry_store::Db;
use belfry_store::locations::Location;

#[derive(Default)]
pub struct Places {
    pub regions: Vec<String>,
    pub private: Vec<LocationId>,
}

pub struct Atlas(Vec<Location>);

impl Atlas {
    pub async fn load(db: &mut Db) -> Result<Self> {
        Ok(Self(db.locations().await?))
    }

    /// A monitor that only the server checks has none.
    pub fn places(&self, names: &[String]) -> Places {
        let mut places = Places::default();
        for location in self.0.iter().filter(|it| names != [SERVER] && names.contains(&it.name)) {
            match region(&location.name) {
                Some(region) => places.regions.push(region),
                None => places.private.push(location.id),
            }
        }
        places
    }

    pub fn names(&self, places: &Places) -> Result<Vec<String>> {
        let regions = places.regions.iter().map(|word| {
            let found = self.0.iter().find(|it| region(&it.name).as_ref() == Some(word));
            found.ok_or_else(|| {
                let name = word.trim_start_matches("fly_");
                let reason = format!("there is no location named {name}; add it, or leave it out");
                Error::invalid("regions", reason)
            })
        });
        let private = places.private.iter().map(|id| {
            let missing =
                || Error::invalid("privateLocationIds", format!("there is no location {id}"));
            self.0.iter().find(|it| it.id == *id).ok_or_else(missing)
        });
        regions.chain(private).map(|found| found.map(|it| it.name.clone())).collect()
    }
}
