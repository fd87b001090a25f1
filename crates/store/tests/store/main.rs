//! One suite for both engines: it runs on PostgreSQL when `TEST_DATABASE_URL` is set.

mod alerts;
mod coordination;
mod history;
mod responder;
mod states;
