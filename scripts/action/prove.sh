#!/usr/bin/env bash
# Turns the Action's inputs into options of `countersign prove --github`, and its verdict into the step's result.
set -euo pipefail

refuse() {
  echo "::error::$1"
  exit 2
}

[[ $INPUT_ON_HOLD == fail || $INPUT_ON_HOLD == pass ]] || refuse 'The input on-hold must be fail or pass.'

options=("--data=${COUNTERSIGN_DATA:-$RUNNER_TEMP/countersign}")
[[ -z $INPUT_SETUP ]] || options+=("--setup=$INPUT_SETUP")
[[ -z $INPUT_SARIF ]] || options+=("--sarif=$INPUT_SARIF")
[[ -z $INPUT_JUNIT ]] || options+=("--junit=$INPUT_JUNIT")

while read -r line; do
  [[ -z $line || $line == '#'* ]] || options+=("--test=$line")
done <<< "$INPUT_TEST"

with_value='^(--[a-z-]+)[[:space:]]+(.*)$'
while read -r line; do
  if [[ $line =~ $with_value ]]; then
    options+=("${BASH_REMATCH[1]}=${BASH_REMATCH[2]}")
  elif [[ $line == --?* ]]; then
    options+=("$line")
  elif [[ -n $line && $line != '#'* ]]; then
    refuse 'Each line of the input options must be one option, such as --timeout 900.'
  fi
done <<< "$INPUT_OPTIONS"

status=0
"$ACTION_NODE" "$GITHUB_ACTION_PATH/dist/countersign.js" prove --github "${options[@]}" || status=$?

held=3
if ((status == held)); then
  [[ $INPUT_ON_HOLD == fail ]] || exit 0
  echo '::error title=Countersign%3A held::A held verdict fails this job. Its summary says what a person must decide.'
fi
exit "$status"
