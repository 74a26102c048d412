#!/usr/bin/env bash
# Installs the toolchains that make/clients.mk needs. That file installs its own pinned tools.
set -euo pipefail

missing=()
command -v go >/dev/null || missing+=(golang-go)
command -v javac >/dev/null || missing+=(default-jdk-headless)
command -v mvn >/dev/null || missing+=(maven)
command -v openssl >/dev/null || missing+=(openssl)
python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)

if ((${#missing[@]})); then
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -q
  "${as_root[@]}" apt-get install -qy --no-install-recommends ca-certificates "${missing[@]}"
fi

# Debian lacks the oldest Python that the client supports. Without conda-forge's, uv fetches one.
oldest=$(sed -n 's/^OLDEST_PYTHON := //p' make/clients.mk)
if ! PYENV_VERSION=$oldest "python$oldest" --version &>/dev/null && command -v micromamba >/dev/null; then
  micromamba create -qy -p "$PWD/.tools/python" --override-channels -c conda-forge "python=$oldest"
  mkdir -p .tools/bin
  ln -sf "../python/bin/python$oldest" .tools/bin
fi

# Go 1.21 and later fetch the version that go.mod names, unless GOTOOLCHAIN forbids it.
newest=clients/go/examples/rewards
if ! go -C "$newest" list -m >/dev/null; then
  echo "The Go checks need $(grep '^go ' "$newest/go.mod") or later, and this is $(go version)." >&2
  exit 1
fi
