#!/bin/bash
# Usage: wrap.sh RUNNER PROGRAM ARGS. Runs a runner under its wrapper, with the worker's own Node.
probes=/countersign/node_modules/probes
COUNTERSIGN_NODE_OPTIONS=$NODE_OPTIONS NODE_OPTIONS= exec "$probes/node" "$probes/wrapper.cjs" "$@"
