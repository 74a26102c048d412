# The contract's checks and stubs, and the test in which three clients share a game.

.PHONY: check-proto check-interop stubs proto-baseline

check: check-interop

CLIENT_TOOLS := $(CURDIR)/.tools/clients
CLIENT_BIN := $(CLIENT_TOOLS)/bin
PROTO_BASELINE := proto/baseline.binpb
GO_STUBS := clients/go/gen
PYTHON_STUBS := clients/python/src/snakepit/v1
# The oldest Python that the client supports. uv fetches it, unless the system or pyenv has it.
OLDEST_PYTHON := 3.9
UV := PYENV_VERSION=$(OLDEST_PYTHON) "$(CLIENT_BIN)/uv" --quiet
# Code from a protoc runs on newer runtimes and not on older ones, so Python's comes from an old one.
OLD_PROTOC := $(CLIENT_TOOLS)/old-protoc

tools: $(CLIENT_TOOLS)/python.stamp $(CLIENT_TOOLS)/go.stamp $(OLD_PROTOC).stamp

$(CLIENT_TOOLS)/python.stamp: clients/tools.txt clients/python/pyproject.toml
	python3 -m venv "$(CLIENT_TOOLS)"
	"$(CLIENT_BIN)/pip" install --quiet -r clients/tools.txt --editable clients/python
	touch "$@"

$(OLD_PROTOC).stamp: $(CLIENT_TOOLS)/python.stamp
	$(UV) venv --clear --python $(OLDEST_PYTHON) "$(OLD_PROTOC)"
	$(UV) pip install --python "$(OLD_PROTOC)" grpcio-tools==1.49.1 grpcio==1.49.1 setuptools==65.7.0
	touch "$@"

$(CLIENT_TOOLS)/go.stamp: make/clients.mk
	GOBIN="$(CLIENT_BIN)" go install google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12
	GOBIN="$(CLIENT_BIN)" go install google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2
	touch "$@"

# Writes the Go and Python stubs under the folder $(1), laid out as in the checkout.
define generate_stubs
	rm -rf $(1)/$(GO_STUBS) $(1)/$(PYTHON_STUBS)
	mkdir -p $(1)/$(GO_STUBS) $(1)/$(PYTHON_STUBS)
	PATH="$(CLIENT_BIN):$$PATH" python -m grpc_tools.protoc -I proto proto/snakepit/v1/*.proto \
		$(foreach plugin,go go-grpc,--$(plugin)_out=module=snakepit:$(1)/clients/go) \
		--pyi_out=$(1)/clients/python/src --mypy_grpc_out=quiet:$(1)/clients/python/src
	"$(OLD_PROTOC)/bin/python" -m grpc_tools.protoc -I proto proto/snakepit/v1/*.proto \
		$(foreach plugin,python grpc_python,--$(plugin)_out=$(1)/clients/python/src)
	touch $(1)/$(PYTHON_STUBS)/__init__.py
endef

stubs: $(OLD_PROTOC).stamp $(CLIENT_TOOLS)/go.stamp
	$(call generate_stubs,.)

# Takes additions into the baseline, and refuses a breaking change.
proto-baseline: $(CLIENT_TOOLS)/python.stamp
	"$(CLIENT_BIN)/buf" breaking proto --against $(PROTO_BASELINE)
	"$(CLIENT_BIN)/buf" build proto --exclude-source-info -o $(PROTO_BASELINE)

check-proto: $(OLD_PROTOC).stamp $(CLIENT_TOOLS)/go.stamp
	"$(CLIENT_BIN)/buf" lint proto
	"$(CLIENT_BIN)/buf" format proto --diff --exit-code
	"$(CLIENT_BIN)/buf" breaking proto --against $(PROTO_BASELINE)
	@"$(CLIENT_BIN)/buf" build proto --exclude-source-info -o - | cmp -s - $(PROTO_BASELINE) || \
		{ echo "The contract has grown past its baseline: run make proto-baseline"; exit 1; }
	$(call generate_stubs,.tools/stubs)
	@for stubs in $(GO_STUBS) $(PYTHON_STUBS); do \
		diff -rq -x __pycache__ $$stubs .tools/stubs/$$stubs || \
		{ echo "The stubs have drifted from the contract: run make stubs"; exit 1; }; \
	done

check-interop: binary java-classes $(CLIENT_TOOLS)/python.stamp
	$(GO_FLOOR) build -o "$(CLIENT_BIN)/go-player" ../interop/player.go
	GO_PLAYER="$(CLIENT_BIN)/go-player" "$(CLIENT_BIN)/pytest" -c clients/python/pyproject.toml clients/interop
