# The cases that every client and the command line must pass. Each client adds its driver's target.

.PHONY: check-conformance check-conformance-runner check-conformance-cli histories

CONFORM = "$(CLIENT_BIN)/pytest" clients/conformance -k "$(ONLY)"

check: check-conformance
check-conformance: check-conformance-runner check-conformance-cli

check-conformance-runner: $(CLIENT_TOOLS)/python.stamp
	cd clients/conformance && "$(CLIENT_BIN)/ruff" format --check && "$(CLIENT_BIN)/ruff" check
	cd clients/conformance && "$(CLIENT_BIN)/mypy" . && "$(CLIENT_BIN)/pytest" planted.py

check-conformance-cli: binary $(CLIENT_TOOLS)/python.stamp
	$(CONFORM) --command-line "$(SNAKEPIT_BIN)"

# Has the server write the true histories of the dice cases that have no file yet.
histories: binary $(CLIENT_TOOLS)/python.stamp
	clients/with-server.sh "$(CLIENT_BIN)/python" clients/conformance/write_histories.py
