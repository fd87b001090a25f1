//! Short pages that ask or tell a visitor one thing, and show nothing of the page but its look.

use askama::Template;
use belfry_domain::word_enum;

use super::{Frame, TYPE};
use crate::snapshot::Page;
use crate::{Document, Placement, Rendered};

word_enum! {
    /// A dialog with a button posts to the address that it is shown at.
    pub enum Dialog {
        Password = "password",
        WrongPassword = "wrong-password",
        Missing = "missing",
        TooManyTries = "too-many-tries",
        Unavailable = "unavailable",
        BadAddress = "bad-address",
        CheckInbox = "check-inbox",
        AwaitApproval = "await-approval",
        Confirm = "confirm",
        Confirmed = "confirmed",
        Unsubscribe = "unsubscribe",
        Unsubscribed = "unsubscribed",
        DeadLink = "dead-link",
    }
}

#[derive(Template)]
#[template(path = "dialog.html")]
struct DialogPage<'a> {
    frame: Frame<'a>,
    dialog: Dialog,
    detail: Option<&'a str>,
}

impl Dialog {
    /// `path` is where beneath the page it is shown. `detail` is something for the visitor to copy.
    pub fn render(
        self,
        page: &Page,
        path: &str,
        placement: Placement,
        detail: Option<&str>,
    ) -> Rendered {
        let frame = Frame::without_news(page, path, placement);
        Rendered {
            content_type: TYPE,
            body: DialogPage { frame, dialog: self, detail }.to_string(),
        }
    }
}

impl DialogPage<'_> {
    fn part(&self, part: &str) -> String {
        self.frame.words.get(&format!("{}-{part}", self.dialog))
    }

    fn asks_password(&self) -> bool {
        matches!(self.dialog, Dialog::Password | Dialog::WrongPassword)
    }

    fn asks_consent(&self) -> bool {
        matches!(self.dialog, Dialog::Confirm | Dialog::Unsubscribe)
    }
}
