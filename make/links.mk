# The links between the manual's pages, and to them from the code.

.PHONY: check-links
check: check-links

check-links: $(CLIENT_TOOLS)/python.stamp
	"$(CLIENT_BIN)/ruff" format --check --config clients/python/pyproject.toml tests/links.py
	"$(CLIENT_BIN)/ruff" check --config clients/python/pyproject.toml tests/links.py
	"$(CLIENT_BIN)/mypy" --strict --cache-dir /dev/null tests/links.py
	python3 tests/links.py
