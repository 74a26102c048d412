#!/usr/bin/env bash
# Runs a command beside a throwaway server, whose address it finds in $SNAKEPIT_SERVER.
set -euo pipefail

binary=${SNAKEPIT_BIN:-$(dirname "$0")/../target/debug/snakepit}
exec 3< <(exec "$binary" serve --listen 127.0.0.1:0 --store memory --log-level warn)
server=$!
trap 'kill "$server" 2>/dev/null || true' EXIT
if ! read -r ready <&3; then
  echo "$binary did not start" >&2
  exit 1
fi
SNAKEPIT_SERVER=${ready#listening on } "$@"
