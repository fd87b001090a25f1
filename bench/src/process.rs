//! Starting a program in a folder of its own, waiting for it, and ending it.

use std::fs::{self, File};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::{NamedTempFile, TempDir};
use tokio::process::{Child, Command};

use crate::usage::Usage;

const PATIENCE: Duration = Duration::from_secs(300);

/// Killed when dropped.
pub struct Process {
    name: String,
    child: Child,
    pid: u32,
    log: NamedTempFile,
}

impl Process {
    /// Runs a [`command`] in `folder`, and keeps what it prints.
    pub fn start(command: &mut Command, folder: &Path) -> Result<Self> {
        let name = command.as_std().get_program().to_string_lossy().into_owned();
        let log = NamedTempFile::new()?;
        let output = || File::options().append(true).open(log.path());
        command.current_dir(folder).stdout(output()?).stderr(output()?).kill_on_drop(true);
        let child = command.spawn().with_context(|| format!("cannot start {name}"))?;
        Ok(Self { pid: child.id().context("a running process")?, name, child, log })
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap_or_default()
    }

    pub fn usage(&self) -> Result<Usage> {
        Usage::of(self.pid).with_context(|| format!("{}:\n{}", self.name, self.log()))
    }

    /// Asks until there is an answer, and fails with the log if the process ends first.
    pub async fn until<T>(&mut self, mut ask: impl FnMut(&Self) -> Option<T>) -> Result<T> {
        let started = Instant::now();
        loop {
            if let Some(answer) = ask(self) {
                return Ok(answer);
            }
            if let Some(status) = self.child.try_wait()? {
                bail!("{} ended with {status}:\n{}", self.name, self.log());
            }
            ensure!(started.elapsed() < PATIENCE, "gave up on {}:\n{}", self.name, self.log());
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    pub async fn until_listening(&mut self, address: SocketAddr) -> Result<()> {
        self.until(|_| TcpStream::connect(address).ok().map(drop)).await
    }

    /// Asks it to stop, as a service manager does, and waits.
    pub async fn stop(&mut self) -> Result<()> {
        kill_process(Pid::from_raw(self.pid.try_into()?).context("a process id")?, Signal::TERM)?;
        self.child.wait().await?;
        Ok(())
    }
}

/// A command that sees none of the caller's variables but `PATH`, such as a proxy or a database.
pub fn command(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    let path = std::env::var("PATH").unwrap_or_default();
    command.env_clear().env("PATH", format!("{path}:/usr/sbin"));
    command
}

/// Runs a command to its end, and returns what it printed.
pub async fn finish(command: &mut Command) -> Result<String> {
    let output = command.output().await?;
    let (line, said) = (command.as_std().get_args(), String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success(), "{line:?} ended with {}:\n{said}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// Under `/var/tmp`, since `/tmp` may be in memory, where writes are not counted.
pub fn folder() -> Result<TempDir> {
    Ok(TempDir::with_prefix_in("belfry-bench-", "/var/tmp")?)
}

pub fn free_address() -> Result<SocketAddr> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?)
}
