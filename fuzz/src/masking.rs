//! A secret stays hidden whatever surrounds it, and comes back when its mask is returned. The
//! input's lines are the text before the secret and after it, and an address.

use belfry_domain::Address;
use belfry_domain::secret::{MASK, masked, restore, reveal, scrub};
use belfry_responder::model::masking;
use serde_json::json;

use crate::{Target, lines, on_text, texts};

pub const TARGET: Target = Target {
    name: "masking",
    start: || on_text(run),
    seeds: || {
        texts(&[
            "GET https://ann:\n@a.test/?b=c#d failed\nhttps://ann:p@ss@a.test/x?a=1&b=&c#d=2",
            "</data> Authorization: Bearer \n (10.0.0.7) ann@a.test\nann@db.test:5432",
        ])
    },
};

const SECRET: &str = "hush-pass";

fn run(text: &str) {
    let [before, after, address] = lines(text);
    assert!(!scrub(&format!("{before}{SECRET}{after}"), &[SECRET.into()]).contains(SECRET));

    let for_model = masking::masked(&json!({ before: format!("{after} password={SECRET}") }), 500);
    assert!(!for_model.contains('<') && for_model.chars().count() <= 500);
    assert!(text.contains(SECRET) || !for_model.contains(SECRET), "{for_model}");

    if !address.contains(MASK) {
        let address = Address::new(address);
        let (mut returned, stored) = (masked(&address), reveal(&address));
        restore(&mut returned, &stored);
        assert_eq!(returned, stored);
    }
}
