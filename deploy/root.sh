#!/usr/bin/env bash
# Usage: root.sh BINARY FOLDER
# Lays out all that the image holds: the program, its libraries, the system's roots and a volume.
set -euo pipefail

binary=$1 root=$2
install -D "$binary" "$root/snakepit"
for file in $(ldd "$binary" | grep -o '/[^ ]*'); do
  install -D "$file" "$root$file"
done
install -D -m 644 /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/ca-certificates.crt"
echo 'snakepit:x:65532:65532::/data:/snakepit' >"$root/etc/passwd"
