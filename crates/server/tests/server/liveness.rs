//! `/healthz` when a loop is not well, which the real engine cannot be asked to show.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use belfry_net::{Clock, Network, Policy};
use belfry_ops::runtime::{LoopHealth, Vitals};
use belfry_ops::{Ops, Runtime};
use belfry_testkit::TestDatabase;
use http::{Request, StatusCode};
use tower::ServiceExt;

struct Stalled;

impl Runtime for Stalled {
    fn vitals(&self) -> Vitals {
        let health = |(name, is_healthy)| LoopHealth { name, is_healthy, restarts: 0 };
        Vitals {
            loops: [("check", false), ("deliver", true)].map(health).into(),
            ..Vitals::default()
        }
    }
}

#[tokio::test]
async fn healthz_fails_and_names_the_loop_that_has_stalled() {
    let database = TestDatabase::new().await;
    let (store, network) = (database.open().await, Network::new(Policy::default()));
    let ops = Ops { store, clock: Clock::system(), network, runtime: Arc::new(Stalled) };
    let request = Request::get("/healthz").body(Body::empty()).unwrap();
    let reply = belfry_server::runtime::router(ops).oneshot(request).await.unwrap();
    assert_eq!(reply.status(), StatusCode::SERVICE_UNAVAILABLE);
    assert_eq!(to_bytes(reply.into_body(), 100).await.unwrap(), "stalled or failing: check");
}
