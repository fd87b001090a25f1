//! What the fuzzer runs. A target takes any bytes, and panics when the code under it does, or
//! breaks a promise that the target checks.

mod assertions;
mod config;
mod fact_check;
mod forms;
mod history;
mod import;
mod inbound;
mod markdown;
mod masking;
mod mcp;
mod peer;
mod replies;

use tokio::runtime::{Builder, Runtime};

pub const TARGETS: &[Target] = &[
    assertions::TARGET,
    config::TARGET,
    fact_check::TARGET,
    forms::TARGET,
    history::TARGET,
    import::TARGET,
    inbound::TARGET,
    markdown::TARGET,
    masking::TARGET,
    mcp::TARGET,
    replies::TARGET,
];

pub struct Target {
    pub name: &'static str,
    /// Sets up what all inputs share.
    pub start: fn() -> Run,
    /// Inputs to start from, that reach far into the code.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub type Run = Box<dyn FnMut(&[u8])>;

/// For a target that takes only text.
fn on_text(mut run: impl FnMut(&str) + 'static) -> Run {
    Box::new(move |input| run(&String::from_utf8_lossy(input)))
}

/// For a target with several cases: the input's first byte chooses one.
fn on_one_of<T: 'static>(cases: Vec<T>, mut run: impl FnMut(&T, &[u8]) + 'static) -> Run {
    Box::new(move |input| {
        if let [choice, rest @ ..] = input {
            run(&cases[usize::from(*choice) % cases.len()], rest);
        }
    })
}

/// The seed that makes [`on_one_of`] give `rest` to the case at `index`.
fn choosing(index: usize, rest: impl AsRef<[u8]>) -> Vec<u8> {
    [&[index as u8], rest.as_ref()].concat()
}

fn texts(seeds: &[&str]) -> Vec<Vec<u8>> {
    seeds.iter().map(|seed| seed.as_bytes().to_vec()).collect()
}

/// The first `N` lines, of which the last takes all that is left.
fn lines<const N: usize>(text: &str) -> [&str; N] {
    let mut lines = text.splitn(N, '\n');
    std::array::from_fn(|_| lines.next().unwrap_or_default())
}

fn runtime() -> Runtime {
    Builder::new_current_thread().enable_all().build().unwrap()
}
