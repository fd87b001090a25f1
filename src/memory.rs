//! Having the C library's allocator give memory back.

/// Left to itself, glibc keeps in each thread's arena twice the largest block that was ever freed.
/// One password hash or export would then hold tens of megabytes for good, a step for each thread.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code)]
pub fn return_large_blocks() {
    const LARGE: i32 = 1 << 20;
    // SAFETY: it takes no pointer, and is called before there is another thread.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * LARGE);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn return_large_blocks() {}
