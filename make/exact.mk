# The script behind the analysis's exact figures: linted, typed, and in step with its output.

.PHONY: check-exact
check: check-exact

check-exact: $(CLIENT_TOOLS)/python.stamp
	"$(CLIENT_BIN)/ruff" format --check --config clients/python/pyproject.toml tests/data/exact.py
	"$(CLIENT_BIN)/ruff" check --config clients/python/pyproject.toml tests/data/exact.py
	"$(CLIENT_BIN)/mypy" --strict --cache-dir /dev/null tests/data/exact.py
	python3 tests/data/exact.py | diff - tests/data/exact.json
