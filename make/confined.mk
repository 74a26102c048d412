# The tests that confine the binary with Linux's Landlock. They fail where it is not enforced, so
# `cargo test` ignores them.

.PHONY: check-confined
check: check-confined

# System call 444 with these arguments gives the kernel's version of Landlock, or an error.
HAS_LANDLOCK := perl -e 'exit($$^O ne "linux" || syscall(444, 0, 0, 1) < 1)'

check-confined:
	@if $(HAS_LANDLOCK); then \
	  cargo test --locked --test server -- --ignored when_confined; \
	elif [ $$? = 1 ]; then \
	  echo "check-confined was NOT RUN: this kernel has no Landlock"; \
	else \
	  exit 1; \
	fi
