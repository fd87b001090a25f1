mod every_provider;
mod payloads;
mod service;
mod settings;
mod webhook;
