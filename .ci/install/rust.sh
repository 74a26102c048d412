#!/usr/bin/env bash
# Installs Rust, rustfmt and Clippy, by rustup.
set -euo pipefail

if ! command -v cargo >/dev/null; then
  curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs |
    sh -s -- -y --no-modify-path --profile minimal
fi
cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
