#!/usr/bin/env bash
# Runs the image's files as the image does: not as root, with nothing else to read, and with one
# place to write, which may fill up. And checks that every flag in deploy/ is one that the server has.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'kill "${server:-}" 2>/dev/null || true; rm -rf "$work"' EXIT
# A clone on Windows must get the same bytes.
for file in Dockerfile deploy/root.sh; do
  git -c core.autocrlf=true cat-file --filters ":$file" | cmp - <(git show ":$file")
done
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

# An erasure on a volume that has room for neither of its copies, and then for only the first.
erase_on_a_full_volume() {
  cd "$1"
  for free in 0 160 100000; do
    "$SNAKEPIT_BIN" --listen 127.0.0.1:0 --data . >../said 2>../log &
    read -r _ _ url <../said
    if ((free == 0)); then
      kept=$(call CreateGame '{"playerIds": [1]}' | jq -c '{gameId}')
      call DeleteGame "$(call CreateGame '{"players": [{"name": "Ottoline"}]}' | jq -c '{gameId}')"
    fi
    call GetGame "$kept" | jq -e .game.gameId
    # The log is deleted as the store closes, which frees its room too.
    room=$(($(df -k --output=avail . | tail -1) + $(du -kc snakepit.db-* | tail -1 | cut -f1)))
    head -c "$((room > free ? room - free : 0))K" /dev/zero >filler 2>/dev/null || true
    kill -TERM $!
    wait $!
    rm filler
    if ((free < room)); then grep 'may remain.*disk is full' ../log; fi
  done
  ! grep -e 'may remain' -e Ottoline ../log ./*
}
export -f call erase_on_a_full_volume
mkdir "$work/small"
bwrap --unshare-user --unshare-pid --die-with-parent --dev-bind / / --size 4194304 --tmpfs "$work/small" \
  bash -euo pipefail -c "erase_on_a_full_volume '$work/small'"

help=$("$SNAKEPIT_BIN" serve --help)
names=$(grep -ohE -e '(- |\[)--[a-z-]+' -e 'SNAKEPIT_[A-Z_]+' Dockerfile deploy/*.yaml)
grep -oE -e '--.*|SNAKEPIT.*' <<<"$names" | while read -r name; do
  grep -qE -e "$name([ =]|]|$)" <<<"$help" || { echo "The server has no $name" >&2; exit 1; }
done
