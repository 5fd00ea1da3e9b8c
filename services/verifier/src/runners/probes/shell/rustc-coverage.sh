#!/bin/bash
# Cargo calls this with rustc and its arguments, for the workspace's own crates. Another target may have no profiler.
[[ " $* " = *' --target'[\ =]* ]] && exec "$@"
exec "$@" -C instrument-coverage
