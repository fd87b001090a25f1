//! `belfry import` beside a running server.

use belfry_domain::time::DAY;
use belfry_net::Clock;
use belfry_testkit::eventually;
use belfry_testkit::kuma::Kuma;
use serde_json::Value;

use crate::process::Installation;

#[tokio::test]
async fn a_running_server_takes_up_imported_monitors_and_their_past() {
    let it = Installation::new().await;
    let kuma = Kuma::create(&it.folder().join("kuma.db"));
    kuma.run(
        "INSERT INTO monitor (name, type, interval, push_token) VALUES ('Job', 'push', 60, 's3cret-t0ken');
         INSERT INTO monitor (name, type) VALUES ('Queue', 'kafka-producer')",
    );
    kuma.beat(Clock::system().now().floor(DAY) - DAY * 3, 1440, "minute >= 30");
    let token = it.token("read").await;
    let server = it.start(&["serve"], &[]).await;

    let output = it.run(&["import", "kuma.db", "--mute", "7"], &[]).await;
    let said = output.stdout + &output.stderr;
    for expected in ["1 new", "1,440 checks", "Left out\n  monitor \"Queue\"", "are muted until"] {
        assert!(said.contains(expected) && !said.contains("s3cret"), "{said}");
    }

    let client = belfry_testkit::client();
    let get = async |path: &str| -> Value {
        let request = client.get(format!("{}/api/{path}", server.url)).bearer_auth(&token);
        request.send().await.unwrap().json().await.unwrap()
    };
    assert_eq!(get("push/s3cret-t0ken?status=down").await["ok"], true);
    let is_down = async || (get("v1/monitors/1").await["status"] == "down").then_some(());
    eventually("the push to count", is_down).await;
    let events = get("v1/monitors/1/events").await["data"].take();
    assert_eq!(
        [&events[0]["duration_seconds"], &events[1]["duration_seconds"]],
        [&Value::Null, &1800.into()]
    );
    let old = get(&format!("v1/monitors/1/events/{}", events[1]["id"])).await;
    assert_eq!(old["kind"], "down");
    assert!(get("v1/monitors/1/uptime").await["down_seconds"].as_u64() >= Some(1800));
    assert_eq!(get("v1/mutes").await["data"][0].get("monitor_id"), Some(&Value::Null));
}
