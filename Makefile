# `make check` runs every check. The files in make/ add those of the clients and the page.

export PATH := $(CURDIR)/.tools/bin:$(PATH)
export SNAKEPIT_BIN ?= $(or $(CARGO_TARGET_DIR),$(CURDIR)/target)/debug/snakepit

.NOTPARALLEL:
.PHONY: check check-rust check-readme binary

check: check-rust check-readme check-proto check-go check-java check-python check-web

check-rust:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	cargo test --locked

check-readme: binary
	tests/readme.sh

# Building the tests builds the program too, with no second build of the dependencies.
binary:
	cargo test --locked --no-run

include $(wildcard make/*.mk)
