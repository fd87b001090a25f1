//! How people get in: setup, invitations, passwords, a second factor and OpenID Connect.
//!
//! Every way in ends in a session, which only the web app accepts. So signing in is a set of
//! methods on [`Ops`](crate::Ops), and only its administration is in the catalogue.

mod account;
mod invitations;
mod oidc;
pub(crate) mod passwords;
mod proxies;
mod second_factor;
mod sessions;
mod setup;
mod throttle;

pub use self::account::{Account, ChangePassword, GetAccount, ResetPassword};
pub use self::invitations::{CreateInvitation, ListInvitations, Newcomer, RevokeInvitation};
pub use self::oidc::{Departure, GetOidc, Oidc, UpdateOidc};
pub use self::proxies::Proxies;
pub use self::second_factor::{AddSecondFactor, Authenticator, RemoveSecondFactor};
pub use self::sessions::{SESSION_LIFETIME, SignIn, Ticket};
pub use self::throttle::network_of;
use crate::Entry;

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<ListInvitations>(),
        Entry::command::<CreateInvitation>(),
        Entry::command::<RevokeInvitation>(),
        Entry::query::<GetOidc>(),
        Entry::command::<UpdateOidc>(),
    ]
}
