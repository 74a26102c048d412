#!/usr/bin/env bash
# Calls the server at $SNAKEPIT_SERVER with buf curl and with curl, as docs/reference/api.md says.
set -euo pipefail

games=$SNAKEPIT_SERVER/snakepit.v1.GameService

# Fails unless the JSON values on standard input, as one list, pass the jq test.
expect() {
  local got
  got=$(cat)
  jq -se "$2" <<<"$got" >/dev/null || { echo "$1 gave: $got" >&2; exit 1; }
  echo "$1: as expected"
}

game=$(buf curl -d '{"player_ids": [1]}' "$games/CreateGame" | jq -r .gameId)
buf curl -d '{"game_id": "'"$game"'"}' "$games/CancelGame" |
  expect "buf curl, a call" '.[0].event.status == "GAME_STATUS_OVER"'
buf curl -d '{"game_id": "'"$game"'", "after_sequence": 0}' "$games/WatchGame" |
  expect "buf curl, a stream" 'map(.event.sequence) == [1, 2]'
{ buf curl "$games/GetGame" 2>&1 || true; } |
  expect "buf curl, an error" '.[0].details[0].debug.reason == "GAME_NOT_FOUND"'

large=$(buf curl -d '{"players": '"$(jq -n '[range(256) | {name: ("n" * 64)}]')"'}' "$games/CreateGame" | jq -r .gameId)
for version in --http1.1 --http2-prior-knowledge; do
  echo '{"game_id": "'"$game"'"}' | gzip |
    curl -sS -m 60 "$version" -H 'content-type: application/json' -H 'content-encoding: gzip' \
      --data-binary @- "$games/GetGame" | expect "curl $version, with gzip" '.[0].game.sequence == 2'
  curl -sS -m 60 "$version" --compressed -w '"%header{content-encoding}"' -H 'content-type: application/json' \
    -d '{"game_id": "'"$large"'"}' "$games/GetGame" |
    expect "curl $version --compressed" '(.[0].game.players | length) == 256 and .[1] == "gzip"'
  curl -sS -m 60 "$version" -o /dev/null -w '%{http_code}' -d '{}' "$games/ListGames" |
    expect "curl $version, a form" '. == [415]'
done
