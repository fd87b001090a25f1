//! Compiles the services in `proto` to the descriptors that `rpc` reads.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let files = ["health.proto", "monitor.proto", "status_page.proto"];
    let mut compiler = protox::Compiler::new(["proto"])?;
    let descriptors =
        compiler.include_imports(true).open_files(files)?.encode_file_descriptor_set();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("descriptors"), descriptors)?)
}
