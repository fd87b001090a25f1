//! A real store, real operations and real HTTP on loopback, under a clock that the test turns.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use belfry_domain::id::{MonitorId, OutageId};
use belfry_domain::monitor::Status;
use belfry_domain::status::{Change, Flapping, News, Outage};
use belfry_domain::{Cause, Time};
use belfry_net::{Network, Policy};
use belfry_ops::runtime::Stopped;
use belfry_ops::{Actor, Ops};
use belfry_testkit::{TestClock, TestDatabase, serve};
use serde_json::{Value, json};

use crate::deliver::dispatcher::Dispatcher;
use crate::deliver::enqueue;

/// An answer that never comes.
pub const SILENCE: u16 = 0;

#[derive(Debug, Clone)]
pub struct Heard {
    pub second: u64,
    pub channel: String,
    pub id: Option<String>,
    pub body: Value,
}

#[derive(Default)]
struct Receiver {
    heard: Vec<Heard>,
    /// Each channel's next answers; 200 when they run out. A 429 asks for a minute.
    answers: HashMap<String, VecDeque<u16>>,
}

pub struct World {
    pub ops: Ops,
    pub dispatcher: Dispatcher,
    clock: TestClock,
    start: Time,
    url: String,
    receiver: Arc<Mutex<Receiver>>,
    outages: HashMap<i64, Outage>,
    _database: TestDatabase,
}

impl World {
    /// Each channel is named for its kind, and monitors are numbered from 1.
    pub async fn new(channels: &[&str], monitors: Value) -> Self {
        let (database, clock) = (TestDatabase::new().await, TestClock::default());
        let (store, network) = (database.open().await, Network::new(Policy::default()));
        let ops = Ops { store, clock: clock.clock(), network, runtime: Arc::new(Stopped) };
        let (start, receiver) = (clock.now(), Arc::<Mutex<Receiver>>::default());
        let (time, log) = (clock.clone(), receiver.clone());
        let answer = async move |uri: Uri, headers: HeaderMap, body: String| {
            let channel = uri.path().split('/').nth(1).unwrap().to_owned();
            let status =
                log.lock().unwrap().answers.get_mut(&channel).and_then(VecDeque::pop_front);
            let id = headers.get("webhook-id").map(|id| id.to_str().unwrap().into());
            let (second, body) = (time.now().since(start).as_secs(), body.parse().unwrap());
            log.lock().unwrap().heard.push(Heard { second, channel, id, body });
            if status == Some(SILENCE) {
                std::future::pending::<()>().await;
            }
            let wait = if status == Some(429) { "60" } else { "0" };
            (StatusCode::from_u16(status.unwrap_or(200)).unwrap(), [("retry-after", wait)])
        };
        let url = format!("http://{}", serve(Router::new().fallback(answer)).await);
        let dispatcher = Dispatcher::new(&ops);
        let outages = HashMap::new();
        let world =
            Self { ops, dispatcher, clock, start, url, receiver, outages, _database: database };

        for &kind in channels {
            let url = format!("{}/{kind}", world.url);
            let config = match kind {
                "webhook" => json!({ "url": url }),
                "pagerduty" => json!({ "api_url": url, "routing_key": "routing-key" }),
                _ => json!({ "webhook_url": url }),
            };
            let channel =
                json!({ "name": kind, "kind": kind, "config": config, "is_default": true });
            world.call("create_channel", channel).await;
        }
        for mut monitor in monitors.as_array().unwrap().clone() {
            monitor["monitor_type"] = "external".into();
            world.call("create_monitor", monitor).await;
        }
        world
    }

    pub async fn call(&self, operation: &str, input: Value) -> Value {
        let entry = belfry_ops::entries().find(|entry| entry.about.name == operation).unwrap();
        let Value::Object(input) = input else { panic!("an input is an object") };
        entry.call(&self.ops, &Actor::local(), input).await.unwrap().value()
    }

    pub fn now(&self) -> Time {
        self.clock.now()
    }

    pub fn answer(&self, channel: &str, statuses: &[u16]) {
        self.receiver.lock().unwrap().answers.insert(channel.into(), statuses.to_vec().into());
    }

    /// Commits these changes together, as the recorder does.
    pub async fn change(&mut self, changes: &[(i64, Status)]) {
        let changes = changes.iter().map(|&(monitor, to)| self.change_of(monitor, to)).collect();
        self.commit(News { changes, ..News::default() }).await;
    }

    pub async fn commit(&self, news: News) {
        let mut tx = self.ops.store.event().await.unwrap();
        enqueue(&mut tx, &news, self.now()).await.unwrap();
        tx.commit().await.unwrap();
    }

    fn change_of(&mut self, monitor: i64, to: Status) -> Change {
        let (at, cause) = (self.now(), Some(Cause::ConnectionRefused));
        let ended = self.outages.remove(&monitor);
        let outage =
            Outage { id: OutageId(1), status: to, started_at: at, trouble_since: at, cause };
        let outage = (to == Status::Down).then_some(outage);
        self.outages.extend(outage.map(|outage| (monitor, outage)));
        Change {
            monitor_id: MonitorId(monitor),
            at,
            from: ended.map_or(Status::Up, |outage| outage.status),
            to,
            outage,
            began: outage.is_some(),
            ended,
            flapping: Flapping::No,
            doubted: false,
            message: String::new(),
            status_code: None,
            response_ms: None,
            diagnosis: None,
        }
    }

    /// Does all that falls due from now until `second`, each thing at its own moment.
    pub async fn until(&mut self, second: u64) {
        let end = self.start + Duration::from_secs(second);
        loop {
            self.dispatcher.turn().await.unwrap();
            if self.dispatcher.drain().await.unwrap() {
                continue;
            }
            if self.now() == end {
                return;
            }
            let next = self.ops.store.read().await.unwrap().next_alert_work(self.now()).await;
            self.clock.advance(next.unwrap().map_or(end, |next| next.min(end)).since(self.now()));
        }
    }

    /// As after `kill -9`.
    pub async fn restart(&mut self) {
        self.dispatcher = Dispatcher::new(&self.ops);
    }

    pub fn heard(&self, channel: &str) -> Vec<Heard> {
        let receiver = self.receiver.lock().unwrap();
        receiver.heard.iter().filter(|heard| heard.channel == channel).cloned().collect()
    }

    /// Every request that the channel got, as its second and its gist.
    #[track_caller]
    pub fn expect(&self, channel: &str, expected: &[(u64, &str)]) {
        let heard = self.heard(channel);
        let gist = |body: &'_ Value| {
            let text =
                ["summary", "text", "event_action"].iter().find_map(|key| body[key].as_str());
            text.unwrap().to_owned()
        };
        let heard: Vec<_> = heard.iter().map(|heard| (heard.second, gist(&heard.body))).collect();
        let heard: Vec<_> = heard.iter().map(|(second, gist)| (*second, gist.as_str())).collect();
        assert_eq!(heard, expected, "on {channel}");
    }
}
