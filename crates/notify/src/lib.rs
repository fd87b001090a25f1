//! One attempt at one delivery.
//!
//! A provider is one module and one entry in the list in `providers`. It says whether a failure is worth
//! retrying; when to retry, and what is stored, are not known here.

mod describe;
mod error;
mod fields;
mod markup;
mod message;
mod providers;
mod sender;
pub mod signature;

pub use describe::{Description, Field, reference};
pub use error::Error;
pub use fields::Hook;
pub use message::Message;
pub use providers::{Kind, Settings};
pub use sender::Sender;
