# The benchmarks that are not in Rust. The peers are linted and typed with the page's tools, and
# not run. Python's benchmark is linted with its client, and runs here for a moment.

PEERS := benches/peers
PEER_MODULES := $(PEERS)/node_modules/.package-lock.json

.PHONY: check-peers check-snake-steps
check: check-peers check-snake-steps

tools: $(PEER_MODULES)

$(PEER_MODULES): $(PEERS)/package-lock.json
	cd $(PEERS) && npm ci --ignore-scripts --loglevel=error

check-peers: $(PEER_MODULES) $(NODE_MODULES)
	cd $(PEERS) && "$(CURDIR)/clients/node_modules/.bin/biome" ci --colors=off --error-on-warnings
	clients/node_modules/.bin/tsc -p $(PEERS)
	shellcheck $(PEERS)/run

check-snake-steps: binary $(CLIENT_TOOLS)/python.stamp
	"$(CLIENT_BIN)/python" clients/python/benches/snake_steps.py --games 4 --warm-up 0 --seconds 1
	"$(CLIENT_BIN)/python" clients/python/benches/gym_steps.py --games 4 --warm-up 0 --seconds 1
