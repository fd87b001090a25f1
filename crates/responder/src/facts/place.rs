//! Places that customers know, and the location codes that stand for them.

use belfry_domain::word_enum;

word_enum! {
    pub enum Continent {
        Europe = "europe",
        NorthAmerica = "north_america",
        SouthAmerica = "south_america",
        Asia = "asia",
        Africa = "africa",
        Oceania = "oceania",
    }
}

macro_rules! places {
    ($($continent:ident { $($place:ident = $word:literal [$($code:literal),+],)+ })+) => {
        word_enum! {
            pub enum Place { $($($place = $word,)+)+ }
        }

        impl Place {
            pub fn continent(self) -> Continent {
                match self { $($(Self::$place)|+ => Continent::$continent,)+ }
            }

            fn of_code(code: &str) -> Option<Self> {
                match code {
                    $($($($code)|+ => Some(Self::$place),)+)+
                    _ => None,
                }
            }
        }
    };
}

places! {
    Europe {
        Amsterdam = "amsterdam" ["ams", "europe_west4", "europe_west4_drams3a"],
        Bucharest = "bucharest" ["otp"],
        Frankfurt = "frankfurt" ["fra"],
        London = "london" ["lhr"],
        Madrid = "madrid" ["mad"],
        Paris = "paris" ["cdg", "par"],
        Stockholm = "stockholm" ["arn"],
        Warsaw = "warsaw" ["waw"],
    }
    NorthAmerica {
        Atlanta = "atlanta" ["atl"],
        Boston = "boston" ["bos"],
        California = "california" ["us_west2"],
        Chicago = "chicago" ["ord"],
        Dallas = "dallas" ["dfw"],
        Denver = "denver" ["den"],
        Guadalajara = "guadalajara" ["gdl"],
        LosAngeles = "los_angeles" ["lax"],
        Miami = "miami" ["mia"],
        Montreal = "montreal" ["yul"],
        NewJersey = "new_jersey" ["ewr"],
        Phoenix = "phoenix" ["phx"],
        Queretaro = "queretaro" ["qro"],
        SanFrancisco = "san_francisco" ["sfo"],
        SanJose = "san_jose" ["sjc"],
        Seattle = "seattle" ["sea"],
        Toronto = "toronto" ["yyz"],
        Virginia = "virginia" ["iad", "us_east4", "us_east4_eqdc4a"],
        Washington = "washington" ["was"],
    }
    SouthAmerica {
        Bogota = "bogota" ["bog"],
        BuenosAires = "buenos_aires" ["eze"],
        RioDeJaneiro = "rio_de_janeiro" ["gig"],
        Santiago = "santiago" ["scl"],
        SaoPaulo = "sao_paulo" ["gru"],
    }
    Asia {
        HongKong = "hong_kong" ["hkg"],
        Mumbai = "mumbai" ["bom"],
        Singapore = "singapore" ["sin", "asia_southeast1", "asia_southeast1_eqsg3a"],
        Tokyo = "tokyo" ["nrt", "tyo"],
    }
    Africa {
        Johannesburg = "johannesburg" ["jnb"],
    }
    Oceania {
        Sydney = "sydney" ["syd"],
    }
}

impl Place {
    /// Reads one of OpenStatus's region codes, in any of its spellings, or a place's own name.
    /// Any other location is the operator's, and its name stays private.
    pub fn of_location(location: &str) -> Option<Self> {
        let location = location.trim().to_lowercase().replace(['-', ' '], "_");
        let prefixes = ["region_", "fly_", "koyeb_", "railway_"];
        let code = prefixes.iter().fold(&*location, |code, it| code.trim_start_matches(it));
        Self::of_code(code).or_else(|| code.parse().ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_region_gives_its_place() {
        for (location, place) in [
            ("ams", Some(Place::Amsterdam)),
            ("koyeb_fra", Some(Place::Frankfurt)),
            ("railway_us-east4-eqdc4a", Some(Place::Virginia)),
            ("REGION_RAILWAY_US_WEST2", Some(Place::California)),
            ("REGION_FLY_SYD", Some(Place::Sydney)),
            ("Hong Kong", Some(Place::HongKong)),
            ("office-rack-2", None),
        ] {
            assert_eq!(Place::of_location(location), place, "{location}");
        }
    }
}
