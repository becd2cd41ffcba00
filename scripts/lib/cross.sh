# shellcheck shell=bash
# Shared by cross-check and wine, which thus share their builds too. Source common.sh first.

windows_target=x86_64-pc-windows-gnu
macos_target=aarch64-apple-darwin
windows_flags=(--locked --workspace --target "$windows_target")
# With clippy as the compiler of our own crates, one pass both lints and builds.
export RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings

need_cross_toolchain() {
  local rust=1.96.0
  need_compilers
  if [ ! -d "${cache:?}/cross" ] && rustup target add "$windows_target" "$macos_target" 2>/dev/null; then
    return
  fi
  # conda-forge has no std for the Windows GNU target, so that one is built from source.
  conda_env cross "rust=$rust" "rust-src=$rust" "rust-std-$macos_target=$rust"
  export PATH=$cache/cross/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_TARGET_DIR=$CARGO_TARGET_DIR/cross
  export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=/usr/bin/cc
  windows_flags+=("-Zbuild-std=std,panic_unwind")
}

# cargo_for_windows COMMAND ARGUMENT...
cargo_for_windows() {
  need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64
  cargo "$1" "${windows_flags[@]}" "${@:2}"
}
