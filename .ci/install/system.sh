#!/usr/bin/env bash
# Installs from Debian what the build, the shell scripts and the cluster's tests need.
set -euo pipefail

missing=()
command -v cc >/dev/null || missing+=(gcc libc6-dev)
for program in curl git jq make shellcheck; do
  command -v "$program" >/dev/null || missing+=("$program")
done
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)

if ((${#missing[@]})); then
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -q
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qy --no-install-recommends ca-certificates "${missing[@]}"
fi
