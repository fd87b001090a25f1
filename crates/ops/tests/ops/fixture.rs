//! An empty installation with no engine running.

use std::sync::Arc;

use belfry_net::{Network, Policy};
use belfry_ops::runtime::Stopped;
use belfry_ops::{Actor, Ops, Result};
use belfry_testkit::{TestClock, TestDatabase};
use serde_json::Value;

pub struct Fixture {
    pub ops: Ops,
    pub clock: TestClock,
    _database: TestDatabase,
}

impl Fixture {
    pub async fn new() -> Self {
        let (database, clock) = (TestDatabase::new().await, TestClock::default());
        let (store, network) = (database.open().await, Network::new(Policy::default()));
        let ops = Ops { store, clock: clock.clock(), network, runtime: Arc::new(Stopped) };
        Self { ops, clock, _database: database }
    }

    pub async fn call_as(&self, actor: &Actor, operation: &str, input: Value) -> Result<Value> {
        let entry =
            belfry_ops::entries().find(|entry| entry.about.name == operation).expect(operation);
        let Value::Object(input) = input else { panic!("an input is an object") };
        Ok(entry.call(&self.ops, actor, input).await?.value())
    }

    /// As an admin, expecting it to work.
    pub async fn call(&self, operation: &str, input: Value) -> Value {
        let outcome = self.call_as(&Actor::local(), operation, input).await;
        outcome.unwrap_or_else(|error| panic!("{operation}: {error}"))
    }

    /// As an admin, expecting it to fail. Returns the message.
    pub async fn refusal(&self, operation: &str, input: Value) -> String {
        self.call_as(&Actor::local(), operation, input).await.unwrap_err().to_string()
    }
}
