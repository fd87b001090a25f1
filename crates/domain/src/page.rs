//! What an operator decides about a status page, apart from its components and password.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::incident::{Language, ResponderMode};
use crate::{Problems, word_enum};

const LONGEST_IMAGE_URL: usize = 65_536;
const LONGEST_STYLE: usize = 20_000;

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
    /// A data: URL of an image, or an https one, which visitors then fetch from its own host.
    #[schemars(length(max = LONGEST_IMAGE_URL))]
    pub logo_url: Option<String>,
    /// Like `logo_url`. Without one, the browser's tab shows a dot in the colour of the status.
    #[schemars(length(max = LONGEST_IMAGE_URL))]
    pub favicon_url: Option<String>,
    /// The colour of buttons, as #rrggbb. It is darkened or lightened until it can be read.
    pub accent_color: Option<String>,
    /// Added after the page's own style.
    #[schemars(length(max = LONGEST_STYLE))]
    pub custom_css: String,
    pub show_uptime: bool,
    /// Show response-time charts.
    pub show_response: bool,
    pub show_powered_by: bool,
    /// In Markdown.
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
            logo_url: None,
            favicon_url: None,
            accent_color: None,
            custom_css: String::new(),
            show_uptime: true,
            show_response: false,
            show_powered_by: true,
            footer_text: String::new(),
            refresh_seconds: 60,
        }
    }
}

impl PageSettings {
    /// The page's own address, on an installation that is reached at `base`.
    pub fn url(&self, base: &str) -> String {
        match &self.custom_domain {
            Some(domain) => format!("https://{domain}"),
            None => format!("{base}/status/{}", self.slug),
        }
    }

    /// These settings in the form in which they are stored and looked up, if they are valid.
    pub fn checked(mut self) -> Result<Self, Problems> {
        self.slug = tidy(&self.slug);
        self.custom_domain = self.custom_domain.as_deref().map(tidy).filter(|it| !it.is_empty());
        self.accent_color = self.accent_color.as_deref().map(tidy).filter(|it| !it.is_empty());

        let mut problems = Problems::default();
        if !is_label(&self.slug) {
            problems.add("slug", "must be 1 to 63 letters, digits and inner hyphens");
        }
        if let Some(domain) = &self.custom_domain
            && (domain.len() > 253 || !domain.contains('.') || !domain.split('.').all(is_label))
        {
            problems.add("custom_domain", "must be a host name, such as status.example.com");
        }
        if self.accent_color.as_deref().is_some_and(|color| !is_color(color)) {
            problems.add("accent_color", "must be a colour such as #2563eb");
        }
        for (field, url) in
            [("logo_url", &mut self.logo_url), ("favicon_url", &mut self.favicon_url)]
        {
            url.take_if(|url| url.trim().is_empty());
            let Some(url) = url else { continue };
            problems.text(field, url, 1..=LONGEST_IMAGE_URL);
            if !url.starts_with("data:image/") && !url.starts_with("https://") {
                problems.add(field, "must start with data:image/ or https://");
            }
        }
        problems.text("custom_css", &self.custom_css, 0..=LONGEST_STYLE);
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

/// Whether `text` is a colour written as #rrggbb.
pub fn is_color(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or_default();
    digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_label(text: &str) -> bool {
    (1..=63).contains(&text.len())
        && text.trim_matches('-') == text
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}
