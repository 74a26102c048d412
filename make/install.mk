# Installing from git and from the packaged crate.

.PHONY: check-install
check: check-install

check-install:
	tests/install.sh
