# Every shell script that git tracks.

.PHONY: check-shell
check: check-shell

check-shell:
	shellcheck .ci/run $$(git ls-files '*.sh')
