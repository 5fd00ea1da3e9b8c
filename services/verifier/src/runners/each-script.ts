/** A command that gives `runner` the scripts under `paths`: those named as tests, or else all. It fails with none. */
export function onEachScript(runner: string, paths: string): string {
  const scripts = `find ${paths} -name node_modules -prune -o -type f -regex '.*\\.[cm]?[jt]s' -print | sort`;
  const list = `mapfile -t files < <(${scripts} | grep -E '(^|[/._-])(test|spec)[._-][^/]*$' || ${scripts})`;
  return `${list} && [ "\${#files[@]}" != 0 ] && ${runner} "\${files[@]}"`;
}
