use belfry_domain::Cause;
use serde_json::json;

use crate::monitor::Monitor;
use crate::server::{PASSWORD, Server};

/// The user may do anything to `orders`, which has one row.
async fn queries_only_read(monitor: &Monitor, sleep: &str) {
    let query = |query: &str| monitor.with(json!({ "query": query }));
    let expecting = |text: &str, value: &str| query(text).with(json!({ "value_expected": value }));
    expecting("SELECT 'a;b''é', 2 UNION ALL SELECT 'c', 3;", "a;b'é").passes().await;
    expecting("SELECT id FROM orders", "8").fails(Cause::WrongContent, "but found 7").await;
    for empty in ["SELECT NULL", "SELECT id FROM orders WHERE id = 0"] {
        let unequal = expecting(empty, "1").with(json!({ "value_operator": "!=" }));
        unequal.fails(Cause::WrongContent, "but found nothing").await;
    }
    for harmful in [
        "DELETE FROM orders",
        "DROP TABLE orders",
        "SELECT 'it'; DELETE FROM orders; SELECT 's'",
        "COMMIT; SET SESSION TRANSACTION READ WRITE; DELETE FROM orders",
    ] {
        query(harmful).fails(Cause::ServerError, "error").await;
    }
    expecting("SELECT id FROM orders", "7").passes().await;
    query("SELECT repeat('a', 2000000)").fails(Cause::ProtocolError, "1 MiB").await;
    query(sleep).briefly().fails(Cause::ResponseTimeout, "in time").await;
}

#[tokio::test]
async fn postgres() {
    let mut server = Server::start("postgres");
    let at = format!("127.0.0.1:{}", server.port);
    let monitor = Monitor::new("postgres", format!("postgres://{at}/postgres")).logged_in();
    monitor.comes_up(&mut server).await;
    Monitor::new("postgres", format!("postgresql://ann:{PASSWORD}@{at}/postgres")).passes().await;
    monitor.mistyped().fails(Cause::AuthRejected, "password authentication failed").await;
    monitor.at(format!("postgres://{at}/none")).fails(Cause::ServerError, "does not exist").await;
    monitor.at(format!("postgres+tls://{at}/postgres")).verifies(&server).await;
    monitor.at(format!("postgres://{at}/postgres?sslmode=require")).verifies(&server).await;
    monitor.leaks_nothing().await;
    queries_only_read(&monitor, "SELECT pg_sleep(60)").await;
    monitor.goes_down_with(&mut server).await;
}

#[tokio::test]
async fn mysql() {
    let mut server = Server::start("mariadb");
    let at = format!("127.0.0.1:{}", server.port);
    let monitor = Monitor::new("mysql", format!("mysql://{at}/shop")).logged_in();
    monitor.comes_up(&mut server).await;
    monitor.mistyped().fails(Cause::AuthRejected, "Access denied").await;
    monitor.at(format!("mysql+tls://{at}")).verifies(&server).await;
    let limited = json!({ "query": "SELECT @@max_statement_time", "value_operator": ">", "value_expected": 0 });
    monitor.with(limited).passes().await;
    monitor.leaks_nothing().await;
    queries_only_read(&monitor, "SELECT SLEEP(60)").await;
    monitor.goes_down_with(&mut server).await;
}

#[tokio::test]
async fn redis() {
    let mut server = Server::start("redis");
    let at = format!("127.0.0.1:{}", server.port);
    let anonymous = Monitor::new("redis", format!("redis://{at}/2"));
    let monitor = anonymous.logged_in();
    monitor.comes_up(&mut server).await;
    anonymous.with(json!({ "basic_auth_pass": PASSWORD })).passes().await;
    anonymous.fails(Cause::AuthRejected, "NOAUTH").await;
    monitor.mistyped().fails(Cause::AuthRejected, "WRONGPASS").await;
    monitor.at(format!("rediss://127.0.0.1:{}", server.tls_port)).verifies(&server).await;
    monitor.with(json!({ "query": "role", "value_expected": "master" })).passes().await;
    monitor
        .with(json!({ "query": "LLEN jobs", "value_operator": "<", "value_expected": 5 }))
        .passes()
        .await;
    let missing = monitor.with(json!({ "query": "GET none", "value_operator": "exists" }));
    missing.fails(Cause::WrongContent, "but found nothing").await;
    monitor.leaks_nothing().await;
    monitor.goes_down_with(&mut server).await;
}
