#!/usr/bin/env bash
# Installs grpcurl as .tools/bin/grpcurl: conda-forge's build, or else one made by Go.
set -euo pipefail

version=1.9.3
tools=$(cd "$(dirname "$0")/../.." && pwd)/.tools
[[ ! -x $tools/bin/grpcurl ]] || exit 0

mkdir -p "$tools/bin"
if command -v micromamba >/dev/null &&
  micromamba create -qy -p "$tools/grpcurl" --override-channels -c conda-forge "grpcurl=$version"; then
  ln -sf ../grpcurl/bin/grpcurl "$tools/bin/grpcurl"
else
  GOBIN=$tools/bin go install "github.com/fullstorydev/grpcurl/cmd/grpcurl@v$version"
fi
