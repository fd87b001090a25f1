//! Pinging loopback, which passes or is refused according to what the system allows.

use belfry_domain::check::{Blindness, Outcome};
use futures_util::future::join_all;
use serde_json::json;

use crate::{AMPLE, checker, run_on};

#[tokio::test]
async fn pings_at_the_same_time_each_get_their_answer_or_say_what_to_allow() {
    let is_allowed = surge_ping::Client::new(&surge_ping::Config::default()).is_ok();
    let checker = checker().await;
    let ping =
        |_| run_on(&checker, json!({ "monitor_type": "ping", "target": "site.test" }), AMPLE);
    for check in join_all((0..10).map(ping)).await {
        assert_eq!(check.seen.address, Some([127, 0, 0, 1].into()));
        if is_allowed {
            assert_eq!(check.outcome, Outcome::Passed, "{check:?}");
        } else {
            assert_eq!(check.outcome, Outcome::Blind(Blindness::NotPermitted));
            assert!(check.message.contains("ping_group_range"));
        }
    }
}
