# Clients that know nothing of Snakepit: curl, buf curl, and Connect's own for Go and for Node.

STOCK := tests/stock
STOCK_MODULES := $(STOCK)/node_modules/.package-lock.json

.PHONY: check-stock
check: check-stock

tools: $(STOCK_MODULES)

$(STOCK_MODULES): $(STOCK)/package-lock.json
	cd $(STOCK) && npm ci --ignore-scripts --loglevel=error

check-stock: binary $(STOCK_MODULES) clients/node_modules/.package-lock.json $(CLIENT_TOOLS)/python.stamp
	cd $(STOCK) && "$(CURDIR)/clients/node_modules/.bin/biome" ci --colors=off --error-on-warnings
	cd $(STOCK) && ! gofmt -l *.go | grep . && go mod tidy -diff && go vet .
	PATH="$(CLIENT_BIN):$$PATH" clients/with-server.sh $(STOCK)/commands.sh
	clients/with-server.sh go -C $(STOCK) test -count=1 .
	clients/with-server.sh node $(STOCK)/connect.js
