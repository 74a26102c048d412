# Installing from git and from the packaged crate, and running as the image does.

.PHONY: check-install check-image
check: check-install check-image

check-install:
	tests/install.sh

check-image: binary
	tests/image.sh
