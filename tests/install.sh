#!/usr/bin/env bash
# Installs the last commit by `cargo install --git`, and the working tree from its .crate.
# With its sources deleted, each binary must tell its version, serve the page and host a game.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
cd "$root"
version=$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[0].version')
cache=$(cargo metadata --no-deps --format-version 1 | jq -r .build_directory)

work=$(mktemp -d)
# Cargo names its own copies of a repository after it, so a name used once lets them be removed.
repository=snakepit-install-$RANDOM$$
remove_sources() {
  rm -rf "$work/sources" "${CARGO_HOME:-$HOME/.cargo}"/git/{db,checkouts}/"$repository"-*
}
trap 'remove_sources; rm -rf "$work"' EXIT

fail() {
  echo "install: $*" >&2
  exit 1
}

# Dependencies come from the checkout's cache, but the binary lands elsewhere. The crate itself has
# a profile of its own here, or Cargo could take this build of it for the checkout's.
install_into() {
  cargo install --locked --debug --root "$work/$1" --target-dir "$work/target" "${@:2}" \
    --config "build.build-dir='$cache'" \
    --config profile.dev.package.snakepit.debug=false \
    --config profile.dev.package.snakepit.incremental=false
}

mkdir "$work/sources"
git clone --quiet --bare . "$work/sources/$repository"
install_into git --git "file://$work/sources/$repository"

cargo package --locked --no-verify --allow-dirty --target-dir "$work/target"
# With -m the files are new, so that no earlier build passes for theirs.
tar -xmf "$work/target/package/snakepit-$version.crate" -C "$work/sources"
install_into crate --path "$work/sources/snakepit-$version"

remove_sources
cd "$work"

for way in git crate; do
  export SNAKEPIT_BIN=$work/$way/bin/snakepit
  [[ $("$SNAKEPIT_BIN" --version) == "snakepit $version" ]] || fail "$way: --version is not $version"
  "$root/clients/with-server.sh" bash -euo pipefail >"$way.log" <<'VISIT' || fail "$way: see above"
get() { curl --fail --silent --show-error --max-time 60 --noproxy '*' "$SNAKEPIT_SERVER/$1"; }
get "$(get '' | grep -oE 'assets/[^"]+\.js' || echo 'the-page-names-no-script')" >script.js
timeout 120 "$SNAKEPIT_BIN" demo --server "$SNAKEPIT_SERVER"
VISIT
  [[ -s script.js ]] || fail "$way: the page's script is empty"
  grep -q ' wins' "$way.log" || fail "$way: nobody won a game"
  echo "install: the binary from $way serves the page and hosts a game"
done
