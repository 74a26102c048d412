# The TypeScript client, and the web page that uses it. They are the workspaces of one npm project.
# The page's bundle is committed, so that the server builds without Node.

TYPESCRIPT := clients/typescript
WEB := clients/web
NODE_MODULES := clients/node_modules/.package-lock.json

.PHONY: typescript typescript-tests typescript-package example-typescript web \
	check-typescript check-conformance-typescript check-web check-web-sources

check: check-typescript
check-conformance: check-conformance-typescript

tools: $(NODE_MODULES)

$(NODE_MODULES): clients/package-lock.json
	cd clients && npm ci --ignore-scripts

typescript: $(NODE_MODULES)
	cd $(TYPESCRIPT) && npm run --silent build

typescript-tests: typescript
	cd $(TYPESCRIPT) && npm run --silent build:tests

typescript-package: $(NODE_MODULES) ## Pack the TypeScript client, for npm install
	cd $(TYPESCRIPT) && npm pack --silent

example-typescript: typescript-tests binary
	@clients/with-server.sh node $(TYPESCRIPT)/build/examples/buzzer.js

web: $(NODE_MODULES) ## Regenerate the TypeScript stubs and the page's bundle
	cd $(TYPESCRIPT) && npm run generate && npm run build
	cd $(WEB) && npm run build

check-typescript: typescript-tests binary ## Lint, type-check and test the TypeScript client and its tarball
	cd $(TYPESCRIPT) && npm run lint
	cd $(TYPESCRIPT) && fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && \
	  npm run generate -- --output "$$fresh" && \
	  { diff -rq src/gen "$$fresh/src/gen" || \
	    { echo 'The stubs are stale: run `make web` and commit the result.' >&2; exit 1; }; }
	cd $(TYPESCRIPT) && npm test
	clients/with-server.sh node $(TYPESCRIPT)/build/examples/buzzer.js | grep 'match the commitment'
	clients/with-server.sh $(TYPESCRIPT)/tests/packed.sh

check-conformance-typescript: typescript-tests $(CLIENT_TOOLS)/python.stamp
	$(CONFORM) --driver "node $(TYPESCRIPT)/build/tests/driver.js"

check-web-sources: typescript
	cd $(WEB) && npm run lint && npm run types
	cd $(WEB) && fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && \
	  npm run build -- --logLevel warn --outDir "$$fresh" --emptyOutDir && \
	  { diff -rq dist "$$fresh" || \
	    { echo 'The bundle is stale: run `make web` and commit the result.' >&2; exit 1; }; }

check-web: check-web-sources binary ## Lint, type-check and test the page in Chromium and Firefox
	cd $(WEB) && npm test && npm run test:cluster
