#!/bin/bash
# Stands in for the program of its name on PATH.
probes=/countersign/node_modules/probes
program=${0##*/}
# Version managers search PATH again, and must not find this file there.
PATH=${PATH//"$probes/bin/$program:"/}
. "$probes/shell/attach.sh" --keep-path

if [[ $program = go && $1 =~ ^(build|run|install)$ && $(</countersign/run/settings.json) = *'.go":['* ]]; then
  flag=$("$probes/shell/wrap.sh" go-marks go "$@" 2>/dev/null </dev/null)
  exec go "$1" ${flag:+"$flag"} "${@:2}"
fi

[[ $program = cargo && " $* " = *' nextest '* ]] && exec "$probes/shell/wrap.sh" nextest cargo "$@"

case $program in
  go | cargo | bun | dotnet) [[ " $* " = *' test '* || $1 = t ]] && exec "$probes/shell/wrap.sh" "$program" "$program" "$@" ;;
  ctest) exec "$probes/shell/wrap.sh" ctest ctest "$@" ;;
  env)
    # The command that env starts gets the probes back, after env has had its way with the variables.
    for ((at = 1; at <= $#; at++)); do
      case ${!at} in
        -u | --unset | -C | --chdir) ((at++)) ;;
        -S* | --split-string*) break ;;
        -* | *=*) ;;
        *)
          [[ " ${*:1:at-1}" =~ \ (-|PATH=|NODE_OPTIONS=) ]] || break
          exec env "${@:1:at-1}" /bin/bash --norc -c ". $probes/shell/attach.sh; exec \"\$@\"" env "${@:at}"
          ;;
      esac
    done
    ;;
esac
exec "$program" "$@"
