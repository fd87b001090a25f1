//! What the responder tells the operator, in private.

use std::fmt;

use async_trait::async_trait;
use belfry_domain::id::{DraftId, IncidentId};
use serde::{Deserialize, Serialize};

use crate::platform::Page;

/// How many components a notice names before it counts the rest.
const NAMED: usize = 5;

#[async_trait]
pub trait Operator: Send + Sync {
    /// A notice that fails is kept, and told again later.
    async fn tell(&self, page: &Page, notice: &Notice) -> Result<(), String>;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Notice {
    DraftWaits {
        draft: DraftId,
        title: String,
        message: String,
    },
    /// Components of the responder's incident can no longer be observed.
    Held {
        incident: IncidentId,
        components: Vec<String>,
    },
    /// All is well again with an incident that a person took over.
    Recovered {
        incident: IncidentId,
        title: String,
    },
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DraftWaits { draft, title, message } => {
                write!(f, "Draft {draft} waits for approval. {title}. {message}")
            }
            Self::Held { incident, components } => {
                let (named, others) = components.split_at(components.len().min(NAMED));
                write!(f, "Incident {incident} stays open because {}", named.join(", "))?;
                if !others.is_empty() {
                    write!(f, " and {} more", others.len())?;
                }
                f.write_str(
                    " cannot be observed (paused, deleted, in maintenance or without data). \
                     Bring the monitor back, or resolve the incident yourself.",
                )
            }
            Self::Recovered { incident, title } => write!(
                f,
                "Every component of incident {incident} ({title}) has recovered. A person has \
                 written in it, so it is theirs to resolve."
            ),
        }
    }
}
