#!/usr/bin/env bash
# Installs from Debian what the build, the shell scripts and the cluster's tests need.
set -euo pipefail

missing=()
command -v cc >/dev/null || missing+=(gcc libc6-dev)
for program in curl git jq make nginx openssl pgbouncer shellcheck; do
  PATH=$PATH:/usr/sbin command -v "$program" >/dev/null || missing+=("$program")
done
command -v bwrap >/dev/null || missing+=(bubblewrap)
compgen -G '/usr/lib/*/libnss_wrapper.so' >/dev/null || missing+=(libnss-wrapper)
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)

if ((${#missing[@]})); then
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -q
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qy --no-install-recommends ca-certificates "${missing[@]}"
fi
