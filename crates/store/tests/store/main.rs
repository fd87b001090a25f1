//! One suite for both engines: it runs on PostgreSQL when `TEST_DATABASE_URL` is set.

mod coordination;
