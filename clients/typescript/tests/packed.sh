#!/usr/bin/env bash
# Installs the tarball in an empty project, and uses it there as the README does: as JavaScript, as
# TypeScript, and in a bundle for browsers. It needs a server at $SNAKEPIT_SERVER.
set -euo pipefail

package=$(cd "$(dirname "$0")/.." && pwd)
tools=$package/../node_modules
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT

npm pack --silent --pack-destination "$project" "$package"
cd "$project"
echo '{ "type": "module" }' >package.json
npm install --prefer-offline --ignore-scripts --no-audit --no-fund --loglevel error ./*.tgz

sed "s|http://127.0.0.1:50051|$SNAKEPIT_SERVER|" "$package/README.md" |
  awk '/^```/ { file = $0 == "```js" ? "example" ++count ".js" : ""; next } file { print >file }'
node example1.js | grep 'won in'
node example2.js | grep '^100 games moved'
node --input-type commonjs --eval 'console.log(typeof require("snakepit").connect)' | grep function

for example in example?.js; do
  # If the types did not resolve, there would be no error to expect.
  printf '// @ts-expect-error\nclient.games.getGame({ gameId: 1 });\n' |
    cat "$example" - >"${example%.js}.ts"
done
check() { "$tools/.bin/tsc" --noEmit --strict --target es2022 "$@"; }
check --module nodenext --typeRoots "$tools/@types" --types node example?.ts
check --module esnext --moduleResolution bundler example1.ts

# Vite only warns of a module of Node's, and puts an empty one in its place.
echo '<script type="module" src="example1.js"></script>' >index.html
echo 'export default { build: { modulePreload: false } };' >vite.config.js
"$tools/.bin/vite" build --logLevel warn 2>&1 | tee warnings
test ! -s warnings
node dist/assets/index-*.js | grep 'won in'
