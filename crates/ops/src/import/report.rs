//! What an import brought, or would bring. It names things and fields, and holds no secret.

use std::fmt;

use belfry_domain::Time;
use belfry_import::{Fate, Import, Section, Tool};
use itertools::Itertools;

#[derive(Debug, Clone)]
pub struct Report {
    pub tool: Tool,
    pub dry_run: bool,
    /// Of each section that the file has anything for.
    pub parts: Vec<Part>,
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// How many single checks of history were new.
    pub checks: u64,
    pub muted_until: Option<Time>,
}

#[derive(Debug, Clone)]
pub struct Part {
    pub section: Section,
    pub added: Vec<String>,
    pub updated: Vec<String>,
    pub unchanged: usize,
}

/// Things that did not come over just as they were, for one reason.
#[derive(Debug, Clone)]
pub struct Finding {
    pub fate: Fate,
    pub section: Section,
    pub reason: String,
    pub names: Vec<String>,
}

impl Report {
    pub(super) fn new(
        import: &Import,
        dry_run: bool,
        parts: Vec<Part>,
        muted_until: Option<Time>,
    ) -> Self {
        let notes = import.document.notes().into_iter();
        let alike = notes.chunk_by(|note| (note.fate, note.section, note.reason.clone()));
        let findings = alike.into_iter().map(|((fate, section, reason), notes)| Finding {
            fate,
            section,
            reason,
            names: notes.map(|note| note.name).collect(),
        });
        let findings = findings.collect();
        Self { tool: import.tool, dry_run, parts, findings, checks: 0, muted_until }
    }

    pub fn changes_anything(&self) -> bool {
        self.checks > 0 || self.parts.iter().any(|it| it.added.len() + it.updated.len() > 0)
    }
}

impl Part {
    pub(super) fn new(section: Section) -> Self {
        Self { section, added: Vec::new(), updated: Vec::new(), unchanged: 0 }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.added.len() + self.updated.len() + self.unchanged == 0
    }
}

/// As the audit log has it.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.parts.iter().map(|part| format!("{}s: {part}", part.section.noun()));
        write!(f, "imported from {}; {}", self.tool, parts.format("; "))?;
        self.muted_until.map_or(Ok(()), |until| write!(f, "; muted until {until}"))
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            (self.added.len(), "new"),
            (self.updated.len(), "overwritten"),
            (self.unchanged, "already here"),
        ];
        let said = counts.iter().filter(|(count, _)| *count > 0);
        said.map(|(count, what)| format!("{count} {what}")).format(", ").fmt(f)
    }
}
