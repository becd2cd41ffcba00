//! Keeps the process small between bursts of work.

/// Returns freed memory to the system. glibc keeps it for the next burst, which in a program that
/// mostly sleeps may be days away. Other systems' allocators return it by themselves.
pub fn trim_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "it has no safe wrapper")]
    // SAFETY: it takes a number, and touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}
