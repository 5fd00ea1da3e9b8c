import { WORKSPACE } from '@countersign/sandbox/sandbox';

/** A command that gives `runner` the scripts under `paths`: those named as tests, or else all. It fails with none. */
function onEachScript(runner: string, paths: string): string {
  const scripts = `find ${paths} -name node_modules -prune -o -type f -regex '.*\\.[cm]?[jt]s' -print | sort`;
  const list = `mapfile -t files < <(${scripts} | grep -E '(^|[/._-])(test|spec)[._-][^/]*$' || ${scripts})`;
  return `${list} && [ "\${#files[@]}" != 0 ] && ${runner} "\${files[@]}"`;
}

/** Node 20 takes folders and no globs, later versions the reverse, so the files are named one by one. */
function nodeTest(paths: string, script: string): string {
  const loaders = script.match(/(?:--(?:import|require|loader)|-r)[ =][\w@./-]+|--experimental-[\w-]+/g) ?? [];
  const flags = /\btsx .*--test/.test(script) ? ['--import tsx'] : loaders;
  return onEachScript(`node ${flags.join(' ')} --test`, paths);
}

/** Each runner's command, by the module that its tests import. Of two that a project could be using, the earlier is taken. */
const COMMANDS: Record<string, (paths: string, script: string) => string> = {
  'node:test': nodeTest,
  vitest: (paths) => `vitest run ${paths}`,
  jest: (paths, script) =>
    `${script.includes('vm-modules') ? 'NODE_OPTIONS=--experimental-vm-modules ' : ''}jest ${paths}`,
  mocha: (paths) => `mocha --recursive ${paths}`,
  tape: (paths) => onEachScript('tape', paths),
  'bun:test': (paths) => `bun test ${paths}`,
};

/** The command for JavaScript tests under `paths`, given the text of one of them and of the project's manifests. */
export function scriptCommand(paths: string, sample: string, manifest: string): string {
  const script = /"test"\s*:\s*"(.*?)"\s*[,}]/.exec(manifest)?.[1] ?? '';
  const runners = Object.entries(COMMANDS);
  const [, command = nodeTest] =
    runners.find(([module]) => new RegExp(`['"]@?${module}(?:/globals)?['"]`).test(sample)) ??
    runners.find(([module]) => new RegExp(`\\b${module}\\b`).test(script)) ??
    runners.find(([module]) => manifest.includes(`"${module}"`)) ??
    [];
  return `PATH="$PATH:$PWD/node_modules/.bin:${WORKSPACE}/node_modules/.bin" && ${command(paths, script)}`;
}
