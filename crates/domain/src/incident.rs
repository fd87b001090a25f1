//! The words for what is published about trouble.

use crate::word_enum;

word_enum! {
    /// Where an incident stands, as its latest update says.
    pub enum Stage {
        Investigating = "investigating",
        Identified = "identified",
        Monitoring = "monitoring",
        Resolved = "resolved",
    }
}

word_enum! {
    /// How badly a component is affected, mildest first.
    pub enum Impact {
        Operational = "operational",
        DegradedPerformance = "degraded_performance",
        PartialOutage = "partial_outage",
        MajorOutage = "major_outage",
    }
}

word_enum! {
    /// The tone in which a page shows an incident.
    #[derive(Default)]
    pub enum Severity {
        Success = "success",
        #[default]
        Info = "info",
        Warning = "warning",
        Danger = "danger",
    }
}

/// What an incident of this severity implies, where it states no impact.
impl From<Severity> for Impact {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Success | Severity::Info => Self::Operational,
            Severity::Warning => Self::DegradedPerformance,
            Severity::Danger => Self::MajorOutage,
        }
    }
}

word_enum! {
    /// What the responder may do on a page.
    #[derive(Default)]
    pub enum ResponderMode {
        Off = "off",
        #[default]
        Draft = "draft",
        Publish = "publish",
    }
}

word_enum! {
    /// The language of a page and of the built-in writer's words on it.
    #[derive(Default)]
    pub enum Language {
        #[default]
        English = "en",
        German = "de",
        French = "fr",
        Spanish = "es",
        Japanese = "ja",
    }
}
