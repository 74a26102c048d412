#!/usr/bin/env bash
# Writes a self-signed cert.pem and key.pem for 127.0.0.1 into the given folder.
exec openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
  -subj /CN=snakepit-test -addext subjectAltName=IP:127.0.0.1 \
  -out "$1/cert.pem" -keyout "$1/key.pem"
