//! Sets linker options that make the CLI, and so every hook, start faster on Linux.

fn main() {
    let is = |name: &str, value: &str| std::env::var(name).is_ok_and(|given| given == value);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        // Link the unwinder statically, so that libgcc_s need not be loaded.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
        // This saves about seven thousand relocations at each start. The price is a fixed address,
        // which is acceptable for a program that lives for milliseconds and listens to nothing.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
