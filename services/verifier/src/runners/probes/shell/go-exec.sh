#!/bin/bash
# Usage: go-exec.sh PACKAGES BINARY ARGS. Starts a test binary for `go test`, in the folder of one of those packages.
while IFS=$'\t' read -r unit folder; do
  [[ $folder -ef . ]] && export COUNTERSIGN_UNIT=$unit
done <"$1"
# Go has put its own folder first, so a test's `go build` would pass the shim by.
PATH=/countersign/node_modules/probes/bin/go:$PATH exec "${@:2}"
