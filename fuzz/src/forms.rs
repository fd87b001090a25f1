//! A posted form becomes JSON, whatever its names and buttons say.

use belfry_checks::Settings;
use belfry_server::web::form::{Entries, Fields, read, rearrange};
use serde_json::{Value, json};

use crate::{Run, Target, texts};

pub const TARGET: Target = Target {
    name: "forms",
    start,
    seeds: || {
        texts(&[
            "target=http://a.test&http_headers=A:+b%0D%0AC&ignore_tls=true&max_redirects=3",
            "assertions=&assertions[0]=&assertions[0].source=body&assertions[1]=&do=show+raise+assertions[1]",
            "steps=&steps[0]=&steps[0].extract=&steps[0].extract[0]=&do=show+remove+steps[0].extract[0]",
            "start=2030-01-01T09:00&start@=%2B01:00&do=show+add+steps",
        ])
    },
};

fn start() -> Run {
    let mut schema = json!({ "properties": Settings::properties() });
    schema["properties"]["start"] = json!({ "type": "string", "format": "date-time" });
    let fields = Fields::of_schema(&schema);
    Box::new(move |input| {
        let posted = Entries::parse(input);
        let mut values = read(&fields, "", Some(&posted), &Value::Null);
        let before = values.clone();
        if rearrange(&fields, &mut values, posted.last("do").unwrap_or_default()).is_none() {
            assert_eq!(values, before, "a button that means nothing changes nothing");
        }
    })
}
