//! Which addresses may be dialled.

use belfry_net::{Network, Policy};
use clap::builder::BoolishValueParser;

#[derive(clap::Args)]
#[group(id = "network")]
pub struct Args {
    /// Allow link-local addresses and cloud metadata services as targets
    #[arg(long, env = "ALLOW_LINK_LOCAL", value_parser = BoolishValueParser::new())]
    allow_link_local: bool,
}

impl Args {
    pub fn network(&self) -> Network {
        Network::new(Policy { allow_link_local: self.allow_link_local })
    }
}
