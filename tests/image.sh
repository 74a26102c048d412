#!/usr/bin/env bash
# Runs the image's files as the image does: not as root, with nothing else to read, and with one
# place to write. And checks that every flag in deploy/ is one that the server has.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'kill "${server:-}" 2>/dev/null || true; rm -rf "$work"' EXIT
deploy/root.sh "$SNAKEPIT_BIN" "$work/root"
mkdir "$work/root/data" "$work/volume"
mkfifo "$work/said"

start() {
  bwrap --unshare-user --uid 65532 --gid 65532 --cap-drop ALL --die-with-parent --clearenv \
    --ro-bind "$work/root" / --bind "$work/volume" /data --setenv SNAKEPIT_DATA /data \
    /snakepit --listen 127.0.0.1:0 >"$work/said" &
  server=$!
  read -r _ _ url <"$work/said"
}
call() { curl -sSf "$url/snakepit.v1.GameService/$1" -H 'content-type: application/json' -d "$2"; }

start
game=$(call CreateGame '{"playerIds": [1]}' | jq -c '{gameId, playerId: 1}')
call HoldDice "$game" | jq -e .success
curl -sSf "$url/readyz"
kill -KILL "$server"
wait "$server" || true
# The server is told of its parent's end a moment later.
flock "$work/volume/snakepit.lock" true
start
call RollDiceAndMove "$game" | jq -e .success

help=$("$SNAKEPIT_BIN" serve --help)
names=$(grep -ohE -e '(- |\[)--[a-z-]+' -e 'SNAKEPIT_[A-Z_]+' Dockerfile deploy/*.yaml)
grep -oE -e '--.*|SNAKEPIT.*' <<<"$names" | while read -r name; do
  grep -qE -e "$name([ =]|]|$)" <<<"$help" || { echo "The server has no $name" >&2; exit 1; }
done
