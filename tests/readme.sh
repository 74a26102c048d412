#!/usr/bin/env bash
# Runs the first three `sh` blocks of README.md on a free port: the server, curl and grpcurl.
# A comment `# → JSON` must be part of the answer to the command above it.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
binary=$(realpath "${SNAKEPIT_BIN:-$root/target/debug/snakepit}")
work=$(mktemp -d)
trap 'jobs -p | xargs kill 2>/dev/null || true; wait; rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "README.md: $*" >&2
  exit 1
}

block() {
  awk -v wanted="$1" '/^```/ { inside = ($0 == "```sh" && ++seen == wanted); next } inside' "$root/README.md"
}

# Fails unless the file holds one JSON value for each one given, and each has the fields given.
expect() {
  local what=$1 file=$2 wanted
  wanted=$(printf '%s\n' "${@:3}" | jq -sc .) || fail "$what: the expected answer is not JSON"
  jq -se --argjson wanted "$wanted" \
    'length == ($wanted | length) and ([., $wanted] | transpose | all(.[0] * .[1] == .[0]))' \
    "$file" >/dev/null || fail "$what"$'\n'"expected: $wanted"$'\n'"got: $(cat "$file")"
}

# The README's commands call these. One skips the build, and the others bound every wait.
cargo() {
  [[ $* == 'run --release' ]] || fail "cargo $* is not how the server is run"
  SNAKEPIT_LISTEN=127.0.0.1:0 SNAKEPIT_LOG_LEVEL=warn exec "$binary"
}
curl() {
  command curl --max-time 60 "$@"
}
grpcurl() {
  command grpcurl -max-time 60 "$@"
}

default_address=$("$binary" serve --help | grep -oE '127\.0\.0\.1:[0-9]+')
[[ $(head -n 25 "$root/README.md") == *$'\ncargo test '* ]] || fail "the first screen does not say how to test"
serve=$(block 1 | head -n 1)
[[ $serve == *"# listening on http://$default_address" ]] || fail "the server listens on $default_address"
mkfifo server.out
eval "$serve" >server.out &
read -r -t 60 ready <server.out || fail "the server did not start"
[[ $ready == 'listening on http://'* ]] || fail "the server printed: $ready"

[[ $(block 2) != *grpcurl* && $(block 2) != *jq* ]] || fail "the turn needs more than curl"
mapfile -t lines < <(block 2 && block 3)
[[ ${lines[*]} == *" $default_address "* ]] || fail "the turn is not played at $default_address"
step=0 answers=0 watcher=
for line in "${lines[@]}"; do
  if [[ $line == '# → '* ]]; then
    expect "$command" "output.$step" "${line#'# → '}"
    answers=$((answers + 1))
    continue
  fi
  step=$((step + 1)) command=$line last_job=$!
  eval "${command//"$default_address"/${ready#*//}}" >"output.$step" || fail "$command failed"
  if [[ $! != "$last_job" ]]; then
    watcher=$! watched=output.$step
    # With its first event in hand, it must get the later ones live.
    until [[ -s $watched ]]; do
      kill -0 "$watcher" 2>/dev/null || fail "the watcher ended with nothing to show"
      sleep 0.05
    done
  fi
done
((answers > 0)) || fail "the turn shows no answer"
[[ $watcher ]] || fail "the turn has no watcher"

wait "$watcher" || fail "the watcher did not end with the game"
expect "the watcher" "$watched" \
  '{"event": {"sequence": 1, "created": {"board": {"cellCount": 100}}}}' \
  '{"event": {"sequence": 2, "diceHeld": {"playerId": 1}}}' \
  '{"event": {"sequence": 3, "moved": {"playerId": 1, "die": 4, "toCell": 14}}}' \
  '{"event": {"sequence": 4, "outcome": {"reason": "END_REASON_CANCELLED"}}}'
[[ -f snakepit-data/snakepit.db ]] || fail "the games are not in ./snakepit-data"

echo "README.md: all $answers answers and the watcher's events are as shown"
