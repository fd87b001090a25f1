//! The tour of every operation, on a real server. A new write fails this test until it has a step
//! in `crates/tour/src/steps.rs`.

use std::collections::BTreeSet;

use belfry_domain::access::Door;
use belfry_ops::Entry;
use belfry_tour::{Caller, Outcome, PLANTED, Tour};
use serde_json::{Value, json};

use crate::process::Installation;

#[tokio::test]
async fn no_write_takes_a_read_token_each_is_audited_and_no_reply_holds_a_secret() {
    let it = Installation::new().await;
    let tokens = [it.token("read").await, it.token("write").await];
    let server = it.start(&["serve"], &[("MCP_RATE_LIMIT", "0")]).await;
    let [reader, writer] = tokens.map(|token| Caller::new(&server.url, token));

    let mut visited = BTreeSet::new();
    let step = async |entry: &'static Entry, input: &Value| {
        let name = entry.about.name;
        if !entry.writes {
            return call(&writer, entry, input).await;
        }
        let refusal = call(&reader, entry, input).await.unwrap_err();
        assert!(refusal.contains("acts as viewer"), "{name}: {refusal}");
        let before = audited(&writer, name).await;
        let reply = call(&writer, entry, input).await?;
        assert_eq!(audited(&writer, name).await, before + 1, "{name} is audited once");
        visited.insert(name);
        Ok(reply)
    };
    let tour = Tour::begin(&it.database.open().await, step).await;
    for (entry, input) in belfry_tour::reads(&writer).await {
        call(&writer, entry, &input).await.expect(entry.about.name);
    }
    tour.finish().await;

    let writes = belfry_tour::offered().filter(|entry| entry.writes).map(|entry| entry.about.name);
    let missed: Vec<_> = writes.filter(|name| !visited.contains(name)).collect();
    assert_eq!(missed, [""; 0], "these operations have no step");
    assert!(!server.log().contains(PLANTED));
    for file in std::fs::read_dir(it.folder()).unwrap().map(|file| file.unwrap().path()) {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains(PLANTED),
            "{file:?}"
        );
    }
}

async fn call(caller: &Caller, entry: &Entry, input: &Value) -> Outcome {
    let outcome = belfry_tour::send(caller.request(entry, Door::Rest, input)).await;
    let (Ok(text) | Err(text)) = &outcome;
    assert!(!text.contains(PLANTED), "{} gave a secret away: {text}", entry.about.name);
    outcome
}

/// How many times the write token has been seen to do this.
async fn audited(writer: &Caller, operation: &str) -> usize {
    let audit = writer.get("list_audit", json!({ "operation": operation })).await;
    assert!(!audit.to_string().contains(PLANTED), "{operation} audited a secret: {audit}");
    audit["data"].as_array().unwrap().iter().filter(|row| row["token_id"] == 2).count()
}
