//! Running `belfry` on data of its own, with none of the developer's settings.

use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex};

use belfry_testkit::{TestDatabase, eventually};
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

/// A folder and a database that outlive the processes run on them.
pub struct Installation {
    pub database: TestDatabase,
}

pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Killed when dropped.
pub struct Running {
    /// Without a closing slash.
    pub url: String,
    child: Child,
    log: Arc<Mutex<String>>,
}

impl Installation {
    pub async fn new() -> Self {
        Self { database: TestDatabase::new().await }
    }

    /// Whatever database the other tests run on.
    pub async fn on_sqlite() -> Self {
        let mut database = TestDatabase::new().await;
        database.options.database_url = None;
        Self { database }
    }

    /// The current folder of its commands.
    pub fn folder(&self) -> &Path {
        &self.database.options.data_dir
    }

    pub fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.folder().join(name);
        std::fs::write(&path, text).unwrap();
        path
    }

    pub fn command(&self, args: &[&str], variables: &[(&str, &str)]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_belfry"));
        command.args(args).current_dir(self.folder()).env_clear().kill_on_drop(true);
        command.envs([("HOST", "127.0.0.1"), ("PORT", "0")]).envs(self.database.variables());
        command.envs(variables.iter().copied());
        command
    }

    /// Runs a command to its end.
    pub async fn run(&self, args: &[&str], variables: &[(&str, &str)]) -> Finished {
        let output = self.command(args, variables).stdin(Stdio::null()).output().await.unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Finished {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Starts a command and waits until it listens.
    pub async fn start(&self, args: &[&str], variables: &[(&str, &str)]) -> Running {
        let running = Running::spawn(&mut self.command(args, variables));
        let line = running.logged("listening url=").await;
        Running { url: line.split_once("url=").unwrap().1.to_owned(), ..running }
    }

    /// A new token of this scope.
    pub async fn token(&self, scope: &str) -> String {
        let made = self.run(&["token", "create", "--scope", scope], &[]).await;
        assert_eq!(made.code, Some(0), "{}", made.stderr);
        made.stdout.trim().to_owned()
    }
}

impl Running {
    /// It has no URL.
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let log = Arc::new(Mutex::new(String::new()));
        let written = log.clone();
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                eprintln!("{line}");
                *written.lock().unwrap() += &(line + "\n");
            }
        });
        Self { url: String::new(), child, log }
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// Waits for a line of the log that holds `text`.
    pub async fn logged(&self, text: &str) -> String {
        let find = async || self.log().lines().find(|line| line.contains(text)).map(str::to_owned);
        eventually(&format!("`{text}` in the log"), find).await
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    /// As `kill -9` does.
    pub async fn kill(mut self) {
        self.child.kill().await.unwrap();
    }

    /// Asks it to stop, as a service manager does.
    pub async fn stop(mut self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.child.wait().await.unwrap()
    }

    /// Sets a soft limit, as `prlimit` does, and returns the one before.
    #[cfg(target_os = "linux")]
    pub fn limit(&self, resource: rustix::process::Resource, current: Option<u64>) -> Option<u64> {
        use rustix::process::{Rlimit, getrlimit, prlimit};
        let limit = Rlimit { current, ..getrlimit(resource) };
        prlimit(Some(self.pid()), resource, limit).unwrap().current
    }

    fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id().unwrap() as i32).unwrap()
    }
}
