use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::*;

/// Supervises a loop whose first starts go as `mishaps` say, and whose later ones work. Returns
/// its health and restarts after each of `waits`.
async fn health_after(mishaps: &'static [&str], waits: &[u64]) -> Vec<(bool, u64)> {
    let (loops, stop) = (Loops::default(), CancellationToken::new());
    let starts = AtomicUsize::new(0);
    let start = |pulse: Pulse| {
        let (mishap, stop) = (mishaps.get(starts.fetch_add(1, Relaxed)), stop.clone());
        async move {
            while !stop.is_cancelled() {
                pulse.beat();
                match mishap.copied() {
                    Some("error") => return Err("the disk is full".into()),
                    Some("panic") => panic!("a bug"),
                    Some(_) => std::future::pending().await,
                    None => sleep(Duration::from_secs(1)).await,
                }
            }
            Ok(())
        }
    };
    let watch = async {
        let mut seen = Vec::new();
        for &seconds in waits {
            sleep(Duration::from_secs(seconds)).await;
            seen.extend(loops.health().iter().map(|it| (it.is_healthy, it.restarts)));
        }
        stop.cancel();
        seen
    };
    tokio::join!(keep(loops.pulse("test"), stop.clone(), start), watch).1
}

#[tokio::test(start_paused = true)]
async fn one_panic_is_survived_without_alarm() {
    assert_eq!(health_after(&["panic"], &[1, 100]).await, [(true, 1), (true, 1)]);
}

#[tokio::test(start_paused = true)]
async fn a_loop_that_keeps_failing_is_unhealthy_until_it_holds() {
    let health = health_after(&["error", "panic", "error"], &[2, 20]).await;
    assert_eq!(health, [(false, 3), (true, 3)]);
}

#[tokio::test(start_paused = true)]
async fn people_are_told_of_failures_only_when_they_last() {
    let loops = Loops::default();
    let pulse = loops.pulse("test");
    for _ in 0..4 {
        assert_eq!(loops.ailment(), None);
        pulse.fail(&"a bug".into());
        sleep(Duration::from_secs(5)).await;
    }
    assert_eq!(loops.ailment(), Some(Ailment { loops: vec!["test"], cause: "a bug".into() }));
    sleep(Duration::from_secs(15)).await;
    pulse.fail(&"a bug".into());
    assert_eq!(loops.ailment(), None);
}

#[tokio::test(start_paused = true)]
async fn a_stalled_loop_is_unhealthy_and_is_started_again() {
    let health = health_after(&["hang"], &[30, 10, 12]).await;
    assert_eq!(health, [(true, 0), (false, 0), (true, 1)]);
}
