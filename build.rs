//! Has the linker put the functions that every start runs side by side.
//!
//! They are a tenth of the code, but Linux maps 64 KB around each one that it touches, so that left
//! scattered they bring in half of it. docs/performance.md says how to renew their list. A name
//! that is out of date matches nothing, and costs only memory.

use std::path::Path;
use std::{env, fs};

const FUNCTIONS: &str = "src/startup-functions.txt";

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed={FUNCTIONS}");
    let variable = |name| env::var(name).unwrap_or_default();
    // The default linkers read such a script, but mold and gold do not.
    let flags = variable("CARGO_ENCODED_RUSTFLAGS");
    let has_own_linker = flags.contains("link") || !variable("RUSTC_LINKER").is_empty();
    if variable("PROFILE") != "release"
        || variable("CARGO_CFG_TARGET_OS") != "linux"
        || has_own_linker
    {
        return Ok(());
    }
    let functions = fs::read_to_string(FUNCTIONS)?;
    let sections = functions.lines().map(|name| format!(".text.{name}* .text.unlikely.{name}*\n"));
    let sections: String = sections.collect();
    let script = Path::new(&variable("OUT_DIR")).join("startup.ld");
    fs::write(
        &script,
        format!("SECTIONS {{ .text.start : {{ *({sections}) }} }} INSERT BEFORE .text;"),
    )?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    Ok(())
}
