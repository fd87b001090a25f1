//! The responder's signals, ledger and runs.
