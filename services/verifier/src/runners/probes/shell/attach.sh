# Sourced by bash before a step's command, and again by each shim, since a tool in between may have dropped variables.
countersign_attach() {
  local probes=/countersign/node_modules/probes folder
  local preload="--require $probes/preload.cjs"
  [[ $NODE_OPTIONS = *"$preload"* ]] || export NODE_OPTIONS="$preload${NODE_OPTIONS:+ $NODE_OPTIONS}"
  [[ $PYTHONPATH = *$probes* ]] || export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$probes/python/path"
  [[ $BUN_OPTIONS = *$probes* ]] || export BUN_OPTIONS="--preload=$probes/bun-preload.cjs${BUN_OPTIONS:+ $BUN_OPTIONS}"
  [[ $RUBYOPT = *$probes* ]] || export RUBYOPT="-r$probes/ruby/probe.rb${RUBYOPT:+ $RUBYOPT}"
  # An empty entry stands for PHP's own folder of settings.
  [[ $PHP_INI_SCAN_DIR = *$probes* ]] || export PHP_INI_SCAN_DIR="$PHP_INI_SCAN_DIR:$probes/php"
  # Gradle's wrapper is no program on PATH, but it works offline only with what a set-up left in this folder.
  folder=${GRADLE_USER_HOME:-$HOME/.gradle}
  if [[ ! -e $folder/init.d/countersign.gradle && (-d $folder || $0 = */gradle) ]]; then
    install -Dm 644 "$probes/jvm/init.gradle" "$folder/init.d/countersign.gradle"
  fi
  # tool-settings.ts sets these for every step, probed or not. They are here for a command that drops its variables.
  export TURBO_FORCE=true NX_SKIP_NX_CACHE=true
  # One package's failure must not hide the tests of the others. task-runners.ts sees to older versions of pnpm.
  export NX_BAIL=false pnpm_config_bail=false
  [[ $1 = --keep-path ]] && return
  for folder in "$probes"/bin/*; do
    # A program that is missing must still be found missing.
    [[ $PATH != *"$folder:"* ]] && hash "${folder##*/}" 2>/dev/null && export PATH="$folder:$PATH"
  done
  return 0
}
countersign_attach "$@"
unset -f countersign_attach
