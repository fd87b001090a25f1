//! A public snapshot in; HTML, JSON, feeds and badges out.
