# The Python client, on the newest versions of what it needs and on the oldest.

.PHONY: check-python check-conformance-python example-python

PYTHON_FLOOR := $(CLIENT_TOOLS)/floor
PYTHON_DRIVER := $(CLIENT_BIN)/python clients/python/tests/driver.py

tools: $(PYTHON_FLOOR).stamp

$(PYTHON_FLOOR).stamp: $(CLIENT_TOOLS)/python.stamp
	$(UV) venv --clear --python $(OLDEST_PYTHON) "$(PYTHON_FLOOR)"
	$(UV) pip install --python "$(PYTHON_FLOOR)" --resolution lowest-direct --editable "clients/python[gym]" \
		pytest==8.4.2 pytest-asyncio==1.2.0 pytest-timeout==2.4.0
	touch "$@"

# The tests mostly wait, so those on the oldest versions run beside those on the newest.
check-python: binary $(PYTHON_FLOOR).stamp
	cd clients/python && "$(CLIENT_BIN)/ruff" format --check --config pyproject.toml . ../interop
	cd clients/python && "$(CLIENT_BIN)/ruff" check --config pyproject.toml . ../interop
	cd clients/python && "$(CLIENT_BIN)/mypy" src benches examples tests ../interop
	"$(PYTHON_FLOOR)/bin/pytest" -p no:cacheprovider clients/python/tests >"$(PYTHON_FLOOR).log" 2>&1 & \
		"$(CLIENT_BIN)/pytest" clients/python/tests; newest=$$?; \
		wait $$!; oldest=$$?; cat "$(PYTHON_FLOOR).log"; exit $$((newest | oldest))

check-conformance: check-conformance-python
check-conformance-python: $(CLIENT_TOOLS)/python.stamp
	$(CONFORM) --driver "$(PYTHON_DRIVER)"
	$(CONFORM) --driver "$(PYTHON_DRIVER) --aio"

example-python: binary $(CLIENT_TOOLS)/python.stamp
	@clients/with-server.sh "$(CLIENT_BIN)/python" clients/python/examples/snake_agent.py
