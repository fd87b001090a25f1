//! Whether 100,000 monitors a minute are checked on time, by nginx's clock and not by Belfry's.

use std::time::Duration;

use anyhow::Result;
use belfry_domain::Time;
use belfry_domain::time::MINUTE;
use itertools::Itertools;

use super::load::Load;
use crate::Bench;
use crate::report::{Row, Target};
use crate::usage::megabytes;

const LOAD: Load = Load { monitors: 100_000, interval: MINUTE, is_secure: false };
const ROUNDS: u32 = 3;
const ON_TIME: Duration = Duration::from_secs(1);

pub async fn run(bench: &Bench) -> Result<Vec<Row>> {
    let window = LOAD.interval * (ROUNDS - 1);
    let measured = LOAD.on_belfry(bench, window).await?;
    let arrivals = measured.requests.iter().map(|it| (it.monitor, it.at)).into_group_map();
    let on_time = arrivals.values().flat_map(|times| delays(times)).filter(|it| *it <= ON_TIME);
    let late = 100.0 - 100.0 * on_time.count() as f64 / (LOAD.monitors as f64 * f64::from(ROUNDS));
    let cores = measured.usage.cpu.div_duration_f64(window);
    Ok(vec![
        Row::new("100,000 monitors a minute: checks over 1 s late", late, "%", Target::AtMost(1.0)),
        Row::new("The same: CPU", cores, "cores", Target::None),
        Row::new("The same: memory", megabytes(measured.usage.resident), "MB", Target::None),
    ])
}

/// How late each of a monitor's first checks was, on the grid that its most punctual one sets. A
/// check that never came is left out, and so is not counted as on time.
fn delays(arrivals: &[Time]) -> Vec<Duration> {
    let phases = arrivals.iter().zip(0..ROUNDS).map(|(at, round)| *at - LOAD.interval * round);
    let earliest = phases.clone().min().unwrap_or_default();
    phases.map(|phase| phase.since(earliest)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_or_skipped_check_shows_as_a_delay() {
        let seconds = |at: &[i64]| {
            let arrivals = at.iter().map(|second| Time::from_millis(second * 1000)).collect_vec();
            delays(&arrivals).iter().map(Duration::as_secs).collect_vec()
        };
        assert_eq!(seconds(&[12, 70, 135, 190]), [2, 0, 5]);
        assert_eq!(seconds(&[10, 130]), [0, 60]);
    }
}
