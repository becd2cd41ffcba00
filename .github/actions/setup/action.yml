name: Set up
description: Installs Rust, Node.js and micromamba. The scripts install the rest.

runs:
  using: composite
  steps:
    - name: Install the Rust that Cargo.toml names
      shell: bash
      run: |
        rust=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)
        rustup toolchain install "$rust" --profile minimal --component clippy,rustfmt
        echo "RUSTUP_TOOLCHAIN=$rust" >>"$GITHUB_ENV"
    - uses: actions/setup-node@v6
      with:
        node-version: 22
    - if: runner.os != 'Windows'
      uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
    - uses: Swatinem/rust-cache@v2
      if: github.ref_type != 'tag'
