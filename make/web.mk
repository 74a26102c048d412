# The web page. Its stubs and its bundle are committed, so that the server builds without Node.

WEB := clients/web
WEB_MODULES := $(WEB)/node_modules/.package-lock.json

.PHONY: web check-web check-web-sources

tools: $(WEB_MODULES)

$(WEB_MODULES): $(WEB)/package-lock.json
	cd $(WEB) && npm ci --ignore-scripts

web: $(WEB_MODULES) ## Regenerate the page's stubs and bundle
	cd $(WEB) && npm run generate && npm run build

check-web-sources: $(WEB_MODULES)
	cd $(WEB) && npm run lint && npm run types
	cd $(WEB) && fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && \
	  npm run generate -- --output "$$fresh" && \
	  npm run build -- --logLevel warn --outDir "$$fresh/dist" --emptyOutDir && \
	  { diff -rq src/gen "$$fresh/src/gen" && diff -rq dist "$$fresh/dist" || \
	    { echo 'The stubs or the bundle are stale: run `make web` and commit the result.' >&2; exit 1; }; }

check-web: check-web-sources binary ## Lint, type-check and test the page in Chromium
	cd $(WEB) && npm test
