# The Go client. Its stubs are generated in clients.mk.

.PHONY: check-go check-conformance-go example-go go-modules

# The oldest Go that the client supports, which the go command fetches, with the oldest dependencies.
GO_FLOOR := env GOTOOLCHAIN=go$(shell sed -n 's/^go //p' clients/go/go.mod) go -C clients/go
# The rewards example is a module of its own, so that the client does not depend on SQLite.
# It builds the client with a recent Go and recent dependencies.
GO_RECENT := go -C clients/go/examples/rewards

tools: go-modules
go-modules:
	$(GO_FLOOR) mod download && $(GO_RECENT) mod download

check-go: binary
	@unformatted=$$(gofmt -l clients/go clients/interop) && test -z "$$unformatted" || \
		{ echo "Run gofmt -w on: $$unformatted"; exit 1; }
	$(GO_FLOOR) mod tidy -diff && $(GO_FLOOR) vet ./... && $(GO_FLOOR) vet ../interop/player.go
	$(GO_FLOOR) test -count=1 -timeout 5m ./...
	$(GO_RECENT) mod tidy -diff && $(GO_RECENT) vet .
	$(GO_RECENT) test -count=1 -timeout 5m -skip Readme . snakepit
	clients/with-server.sh $(GO_FLOOR) run ./examples/buzzer | grep 'match the commitment'

check-conformance: check-conformance-go
check-conformance-go: $(CLIENT_TOOLS)/python.stamp
	$(GO_FLOOR) build -o "$(CLIENT_BIN)/go-driver" ./internal/driver
	$(CONFORM) --driver "$(CLIENT_BIN)/go-driver"

example-go: binary
	@clients/with-server.sh go -C clients/go run ./examples/buzzer
