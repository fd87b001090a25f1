//! Keeping generated files in step with the code that they describe.

use std::fs;
use std::path::Path;

/// Fails unless the file at `path`, from the repository's root, holds `text`. With `UPDATE_DOCS`
/// set it writes the file first.
pub fn assert_current(path: &str, text: &str) {
    let file = Path::new(&std::env::var("CARGO_MANIFEST_DIR").unwrap())
        .ancestors()
        .find(|folder| folder.join("Cargo.lock").exists())
        .unwrap()
        .join(path);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, text).unwrap();
    }
    let is_current = fs::read_to_string(&file).is_ok_and(|stored| stored == text);
    assert!(is_current, "{path} is out of date; run this test with UPDATE_DOCS=1");
}
