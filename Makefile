# `make check` runs every check. The files in make/ add those of the clients and the page.

export PATH := $(CURDIR)/.tools/bin:$(PATH)
TARGET := $(or $(CARGO_TARGET_DIR),$(CURDIR)/target)
FUZZ := tests/fuzz/.crate
export SNAKEPIT_BIN ?= $(TARGET)/debug/snakepit

.NOTPARALLEL:
.PHONY: check check-rust check-lints check-benches check-readme binary tools

check: check-rust check-lints check-benches check-readme check-proto check-go check-java check-python check-web

check-rust:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	cargo test --locked

# Without the tests' features, as users build it; and the fuzz targets, which are a crate apart.
check-lints:
	cargo clippy --locked -- -D warnings
	cp Cargo.lock $(FUZZ)
	cargo fmt --manifest-path $(FUZZ)/Cargo.toml --check
	cargo clippy --manifest-path $(FUZZ)/Cargo.toml --target-dir "$(TARGET)" -- -D warnings

# Under `cargo test` each benchmark runs for a moment, at a small size.
check-benches:
	cargo test --locked --bench turns --bench scale --bench buzzer --bench fill_board --bench analysis --bench doors

check-readme: binary
	tests/readme.sh

# Building the tests builds the program too, with no second build of the dependencies.
binary:
	cargo test --locked --no-run

# What the files in make/ install for their checks.
tools:

include $(wildcard make/*.mk)
