//! A published page to test against. Its components 1 and 2 show monitors 1 and 2, and 3 has none.

use belfry_domain::id::{MonitorId, PageId};
use belfry_domain::monitor::Status;
use belfry_domain::status::State;
use belfry_ops::public::{Publication, Reach};
use belfry_store::states::Kept;
use serde_json::json;

use crate::fixture::Fixture;

pub async fn acme() -> Fixture {
    let fixture = Fixture::new().await;
    for name in ["checkout-eu-1", "Search", "Unlisted"] {
        let monitor = json!({ "name": name, "target": "http://10.0.0.5/health" });
        fixture.call("create_monitor", monitor).await;
    }
    let components = json!([{ "monitor": "checkout-eu-1", "name": "Checkout" }, "Search", { "name": "Support" }]);
    let sections = json!([{ "name": "Shop", "monitors": components }]);
    let page = json!({ "slug": "acme", "title": "Acme", "published": true, "sections": sections });
    fixture.call("create_status_page", page).await;
    fixture
}

impl Fixture {
    pub async fn publication(&self, reach: Reach) -> Publication {
        self.ops.publication(PageId(1), reach, "http://localhost").await.unwrap().unwrap()
    }

    /// Stores a state as the engine would, for a monitor that has been watched since `now`.
    pub async fn observe(&self, monitor: i64, status: Status, adjust: impl FnOnce(&mut State)) {
        let mut state = State::new(self.clock.now());
        (state.status, state.raw_status) = (status, status);
        state.watched_since = Some(self.clock.now());
        adjust(&mut state);
        let kept = Kept { state, memory: <_>::default(), expectation: None };
        let mut tx = self.ops.store.event().await.unwrap();
        tx.put_states(&[(MonitorId(monitor), &kept, None)]).await.unwrap();
        tx.commit().await.unwrap();
    }
}
