//! What a process has used, as the kernel counts it in `/proc`.

use std::fs;
use std::ops::Add;
use std::time::Duration;

use anyhow::{Context, Result};

/// The unit of CPU time in `/proc/PID/stat`, which Linux fixes at a hundredth of a second.
const TICK: Duration = Duration::from_millis(10);

#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    /// User and system time of all threads.
    pub cpu: Duration,
    /// Bytes sent on their way to a disk.
    pub written: u64,
    /// Bytes in memory now.
    pub resident: u64,
    /// The most that have been.
    pub peak: u64,
    /// Files and sockets that are open now.
    pub descriptors: u64,
}

impl Usage {
    pub fn of(pid: u32) -> Result<Self> {
        let read = |file| fs::read_to_string(format!("/proc/{pid}/{file}"));
        let (stat, status, io) = (read("stat")?, read("status")?, read("io")?);
        let (_, after_name) = stat.rsplit_once(") ").context("a stat line")?;
        let ticks = after_name.split(' ').skip(11).take(2).map(str::parse::<u32>);
        Ok(Self {
            cpu: TICK * ticks.sum::<Result<u32, _>>()?,
            written: number(&io, "write_bytes:")?,
            resident: number(&status, "VmRSS:")? * 1024,
            peak: number(&status, "VmHWM:")? * 1024,
            descriptors: fs::read_dir(format!("/proc/{pid}/fd"))?.count() as u64,
        })
    }

    /// The CPU and writes since `earlier`, with the memory as it is now.
    pub fn since(self, earlier: Self) -> Self {
        Self { cpu: self.cpu - earlier.cpu, written: self.written - earlier.written, ..self }
    }

    pub fn cpu_ms(self) -> f64 {
        self.cpu.as_secs_f64() * 1000.0
    }
}

pub fn megabytes(bytes: u64) -> f64 {
    bytes as f64 / 1e6
}

fn number(file: &str, label: &str) -> Result<u64> {
    let value = file.lines().find_map(|line| line.strip_prefix(label)?.split_whitespace().next());
    Ok(value.with_context(|| format!("no {label} in /proc; the process has ended"))?.parse()?)
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            cpu: self.cpu + other.cpu,
            written: self.written + other.written,
            resident: self.resident + other.resident,
            peak: self.peak + other.peak,
            descriptors: self.descriptors + other.descriptors,
        }
    }
}
