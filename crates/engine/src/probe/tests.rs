//! A probe whose machine is years out, and whose first receipt is lost.

use belfry_domain::Time;
use belfry_domain::id::MonitorId;
use belfry_domain::relay::Finished;
use belfry_domain::time::DAY;
use belfry_net::Policy;
use belfry_ops::probes::Mark;
use serde_json::json;
use tokio::net::TcpListener;

use super::*;

const NOON: Duration = DAY.saturating_mul(22_000);

struct Server {
    target: String,
    received: RefCell<Vec<(u64, Finished)>>,
    stop: CancellationToken,
}

impl Link for &Server {
    async fn call(&self, call: &Call) -> Result<Answer, Setback> {
        if call.mark.is_some() {
            std::future::pending::<()>().await;
        }
        let assigned = |(id, monitor_type)| Assignment {
            id: MonitorId(id),
            revision: 1,
            rules: json!({}),
            settings: json!({ "monitor_type": monitor_type, "target": self.target }),
        };
        Ok(Answer {
            now: Time::EPOCH + NOON,
            location: "lab".into(),
            mark: Mark::default(),
            assignments: Some([(1, "of a later version"), (2, "tcp")].map(assigned).into()),
            nudges: Vec::new(),
        })
    }

    async fn send(&self, batch: &Batch) -> Result<Receipt, Setback> {
        let mut received = self.received.borrow_mut();
        received.push((batch.first, serde_json::from_str(batch.checks[0].get()).unwrap()));
        if received.len() == 1 {
            return Err(Setback::Passing("lost".into()));
        }
        self.stop.cancel();
        Ok(Receipt { now: Time::EPOCH + NOON })
    }
}

#[tokio::test]
async fn a_check_bears_the_servers_time_and_is_sent_again_under_its_number() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (target, stop) = (listener.local_addr().unwrap().to_string(), CancellationToken::new());
    let server = Server { target, received: RefCell::default(), stop: stop.clone() };
    let (network, clock) = (Network::new(Policy::default()), Clock::new(|| Time::EPOCH));
    run(&server, Options { network, clock, canary: None }, stop).await.unwrap();

    let [first, second] = &server.received.take()[..] else { panic!("two tries") };
    assert_eq!((first, first.1.id, first.1.check.outcome), (second, MonitorId(2), Outcome::Passed));
    assert_eq!(first.1.check.at.floor(MINUTE), Time::EPOCH + NOON);
}

/// Lets two checks through at a time.
struct NarrowProxy(RefCell<Vec<u64>>);

impl Link for NarrowProxy {
    async fn call(&self, _: &Call) -> Result<Answer, Setback> {
        Err(Setback::Unauthorized)
    }

    async fn send(&self, batch: &Batch) -> Result<Receipt, Setback> {
        let count @ ..=2 = batch.checks.len() as u64 else { return Err(Setback::TooLarge) };
        self.0.borrow_mut().extend(batch.first..batch.first + count);
        Ok(Receipt { now: Time::EPOCH })
    }
}

#[tokio::test]
async fn a_backlog_that_is_too_large_for_a_proxy_goes_in_smaller_batches() {
    let (mut buffer, check) = (Buffer::new(), Check::new(Time::EPOCH, Outcome::Passed, ""));
    let finished = Finished { id: MonitorId(1), revision: 1, check, doubted: false };
    (0..7).for_each(|_| buffer.push(&finished));
    let probe = Probe {
        link: NarrowProxy(RefCell::default()),
        own_clock: Clock::new(|| Time::EPOCH),
        time: ServerTime::new().into(),
        buffer: buffer.into(),
        has_checks: Notify::new(),
        is_stuck: false.into(),
    };
    probe.send_all().await;
    assert_eq!(probe.link.0.take(), Vec::from_iter(0..7));
}

#[test]
fn a_wrong_clock_calls_no_certificate_expired() {
    let outcome = |cause, skew| {
        let mut check = Check::new(Time::EPOCH, Outcome::Failed(cause), "");
        excuse_skew(&mut check, skew);
        check.outcome
    };
    assert_eq!(outcome(Cause::TlsExpired, Some(DAY)), Outcome::Blind(Blindness::Fault));
    assert_eq!(outcome(Cause::TlsExpired, None), Outcome::Failed(Cause::TlsExpired));
    assert_eq!(outcome(Cause::Dns, Some(DAY)), Outcome::Failed(Cause::Dns));
}
