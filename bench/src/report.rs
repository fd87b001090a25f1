//! Figures and their targets, as rows of a Markdown table.

use std::fmt;

pub const HEADING: &str = "| Measure | Belfry | Peer | Target | Holds |\n|---|---|---|---|---|";

pub struct Row {
    pub measure: String,
    pub unit: &'static str,
    pub belfry: f64,
    pub peer: Option<f64>,
    pub target: Target,
}

#[derive(Clone, Copy)]
pub enum Target {
    /// The peer's figure is at least this many times Belfry's.
    TimesLess(f64),
    /// Belfry's figure is at most this many times the peer's.
    Within(f64),
    AtMost(f64),
    AtLeast(f64),
    /// A figure that only explains another.
    None,
}

impl Row {
    pub fn new(
        measure: impl Into<String>,
        belfry: f64,
        unit: &'static str,
        target: Target,
    ) -> Self {
        Self { measure: measure.into(), unit, belfry, peer: None, target }
    }

    pub fn beside(self, peer: f64) -> Self {
        Self { peer: Some(peer), ..self }
    }

    pub fn holds(&self) -> bool {
        match self.target {
            Target::TimesLess(times) => self.peer.is_some_and(|peer| peer >= times * self.belfry),
            Target::Within(times) => self.peer.is_some_and(|peer| self.belfry <= times * peer),
            Target::AtMost(most) => self.belfry <= most,
            Target::AtLeast(least) => self.belfry >= least,
            Target::None => true,
        }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { measure, unit, belfry, peer, target } = self;
        let peer = peer.map_or(String::new(), |peer| {
            format!("{} {unit} ({} times)", rounded(peer), rounded(peer / belfry))
        });
        let holds = if self.holds() { "yes" } else { "NO" };
        let (target, holds) = match target {
            Target::TimesLess(times) => (format!("{times} times less"), holds),
            Target::Within(times) => (format!("within {times} times"), holds),
            Target::AtMost(most) => (format!("at most {most} {unit}"), holds),
            Target::AtLeast(least) => (format!("at least {least} {unit}"), holds),
            Target::None => (String::new(), ""),
        };
        write!(f, "| {measure} | {} {unit} | {peer} | {target} | {holds} |", rounded(*belfry))
    }
}

/// To three digits, or to a whole number if that has more.
fn rounded(figure: f64) -> String {
    let decimals = (2.0 - figure.abs().log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{figure:.decimals$}")
}
