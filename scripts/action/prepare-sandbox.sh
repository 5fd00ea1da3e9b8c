#!/usr/bin/env bash
# Lets bubblewrap run on a machine of GitHub's, which is thrown away after the job. A runner of your own is left as it
# is. Wherever the sandbox still does not work, `prove` names the cause and its remedy, so nothing here fails the job.
set -uo pipefail

[[ ${RUNNER_ENVIRONMENT:-} == github-hosted ]] || exit 0

as_root() {
  if command -v sudo > /dev/null; then sudo -n "$@"; else "$@"; fi
}

install_bubblewrap() {
  as_root apt-get install -y -qq --no-install-recommends bubblewrap
}

if ! command -v bwrap > /dev/null; then
  # The image's list of packages is usually fresh enough, and updating it is slow.
  install_bubblewrap || { as_root apt-get update -qq; install_bubblewrap; }
fi

# Ubuntu 24.04 lets a user make a namespace, and withholds the capabilities that bubblewrap and overlays need in it.
restriction=kernel.apparmor_restrict_unprivileged_userns
if [[ $(sysctl -n "$restriction" 2> /dev/null) == 1 ]]; then
  as_root sysctl -w "$restriction=0"
fi
exit 0
