//! A configuration document on disk. Only here does `${NAME}` mean this process's environment.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use belfry_ops::Error;
use belfry_ops::config::{self, ApplyConfig, Mode, variables};

const ENVIRONMENT: Option<variables::Lookup> = Some(|name| std::env::var(name).ok());

pub struct File {
    pub path: PathBuf,
    text: String,
}

impl File {
    /// UTF-8, or UTF-16 with a byte-order mark, as Windows shells write it.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = crate::file::read(path, config::LARGEST);
        let bytes = bytes.with_context(|| format!("cannot read {}", path.display()))?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        anyhow::ensure!(!is_malformed, "{} is not UTF-8 text; save it as UTF-8", path.display());
        Ok(Self { path: path.to_owned(), text: text.into_owned() })
    }

    pub fn merge(self) -> ApplyConfig {
        let (document, variables) = (self.text, ENVIRONMENT);
        ApplyConfig { document, mode: Mode::Merge, dry_run: false, confirm: false, variables }
    }

    /// As JSON with its variables filled in, for a server that will not fill them.
    pub fn filled(&self) -> Result<String, Error> {
        let mut document = config::parse(&self.text)?;
        variables::fill(&mut document, ENVIRONMENT).map_err(|problems| self.locate(problems))?;
        variables::escape(&mut document);
        Ok(document.to_string())
    }

    pub fn locate(&self, problems: belfry_domain::Problems) -> Error {
        config::with_lines(problems, &self.text).into()
    }
}

/// One line for each mistake.
pub fn blame(path: &Path, error: Error) -> anyhow::Error {
    let Error::Invalid(problems) = error else { return error.into() };
    let lines: String = problems.0.iter().map(|problem| format!("\n  {problem}")).collect();
    anyhow!("{} has mistakes, so nothing was changed:{lines}", path.display())
}
