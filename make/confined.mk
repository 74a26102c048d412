# The tests that confine the binary with Linux's Landlock. They fail where it is not enforced, so
# `cargo test` ignores them.

.PHONY: check-confined
check: check-confined

# System call 444 with these arguments gives the kernel's version of Landlock, or an error.
HAS_LANDLOCK := perl -e 'exit($$^O ne "linux" || syscall(444, 0, 0, 1) < 1)'
# A filter that matches no test passes, so the recipe first checks that it matches some.
CONFINED := cargo test --locked --test server -- --ignored when_confined

check-confined:
	@if $(HAS_LANDLOCK); then \
	  $(CONFINED) --list | grep ': test$$' && $(CONFINED); \
	elif [ $$? = 1 ]; then \
	  echo "check-confined was NOT RUN: this kernel has no Landlock"; \
	else \
	  exit 1; \
	fi
