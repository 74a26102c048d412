#!/usr/bin/env bash
# Installs what `make check-typescript check-web` needs: Debian's Chromium, Firefox and Node.
# The packages themselves come from the lock file, by `make`.
set -euo pipefail

apt_install() {
  local sudo=()
  [ "$(id -u)" -eq 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

command -v chromium >/dev/null || apt_install chromium fonts-dejavu-core
command -v firefox-esr >/dev/null || command -v firefox >/dev/null || apt_install firefox-esr
command -v npm >/dev/null || apt_install nodejs npm

new_enough='const [a, b] = process.versions.node.split(".").map(Number);
process.exit(a > 22 || (a === 22 && b >= 12) || (a === 20 && b >= 19) ? 0 : 1)'
if ! node -e "$new_enough"; then
  echo "The page's checks need Node 20.19, or 22.12 or later, and this is $(node -v)." >&2
  exit 1
fi
