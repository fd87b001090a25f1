//! What an operator decides about a status page, apart from its components and password.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::incident::{Language, ResponderMode};
use crate::{Problems, word_enum};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PageSettings {
    /// The page's address is /status/{slug}. Lower-case letters, digits and hyphens.
    pub slug: String,
    pub title: String,
    pub description: String,
    /// Nobody can see the page until it is published.
    pub published: bool,
    /// Whether the responder publishes incidents here, drafts them for approval, or does nothing.
    pub responder: ResponderMode,
    /// A host name at whose root the page is also served.
    pub custom_domain: Option<String>,
    pub language: Language,
    pub theme: Theme,
    pub show_uptime: bool,
    /// Show response-time charts.
    pub show_response: bool,
    pub show_powered_by: bool,
    pub footer_text: String,
    /// How often an open page refreshes itself; 0 for never.
    #[schemars(range(max = 86_400))]
    pub refresh_seconds: u32,
}

word_enum! {
    pub enum Theme {
        Auto = "auto",
        Light = "light",
        Dark = "dark",
    }
}

impl Default for PageSettings {
    fn default() -> Self {
        Self {
            slug: String::new(),
            title: String::new(),
            description: String::new(),
            published: false,
            responder: ResponderMode::default(),
            custom_domain: None,
            language: Language::default(),
            theme: Theme::Auto,
            show_uptime: true,
            show_response: false,
            show_powered_by: true,
            footer_text: String::new(),
            refresh_seconds: 60,
        }
    }
}

impl PageSettings {
    /// These settings in the form in which they are stored and looked up, if they are valid.
    pub fn checked(mut self) -> Result<Self, Problems> {
        self.slug = tidy(&self.slug);
        self.custom_domain = self.custom_domain.as_deref().map(tidy).filter(|it| !it.is_empty());

        let mut problems = Problems::default();
        if !is_label(&self.slug) {
            problems.add("slug", "must be 1 to 63 letters, digits and inner hyphens");
        }
        if let Some(domain) = &self.custom_domain
            && (domain.len() > 253 || !domain.contains('.') || !domain.split('.').all(is_label))
        {
            problems.add("custom_domain", "must be a host name, such as status.example.com");
        }
        problems.text("title", &self.title, 1..=150);
        problems.text("description", &self.description, 0..=2000);
        problems.text("footer_text", &self.footer_text, 0..=2000);
        problems.range("refresh_seconds", self.refresh_seconds, 0..=86_400);
        problems.into_result().map(|()| self)
    }
}

fn tidy(name: &str) -> String {
    name.trim().to_ascii_lowercase()
}

fn is_label(text: &str) -> bool {
    (1..=63).contains(&text.len())
        && text.trim_matches('-') == text
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}
