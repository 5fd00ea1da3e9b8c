#!/usr/bin/env bash
# Builds the CLI in the Action's own checkout, and gives the Node that runs it as the output `node`.
set -euo pipefail

if [[ $RUNNER_OS != Linux ]]; then
  echo "::error::Countersign runs tests in a sandbox, which needs Linux. Use runs-on: ubuntu-latest."
  exit 2
fi

# The job's Node is the one that the tests need, and may be too old for Countersign. So PATH stays as it is.
is_recent='const [major, minor] = process.versions.node.split(".").map(Number); process.exit(major * 1000 + minor >= 20019 ? 0 : 1)'
for node in "$(command -v node || true)" "${RUNNER_TOOL_CACHE:-}"/node/*/*/bin/node; do
  if [[ -x $node ]] && "$node" -e "$is_recent"; then
    cd "$GITHUB_ACTION_PATH"
    PATH="${node%/*}:$PATH" "$node" scripts/start.js --version
    echo "node=$node" >> "$GITHUB_OUTPUT"
    exit 0
  fi
done

echo "::error::Countersign needs Node 20.19 or later. Put actions/setup-node before this step."
exit 2
