import { createKit, type KitSettings } from './probe-kit';
import { RUNNERS } from './runners';

/** Where the probes are mounted, and the one file among them that a command can write to. */
export const PROBES = '/countersign/probes';
export const OBSERVATIONS = 'observations';

export interface Probes {
  /** By their path under PROBES. */
  files: Record<string, string>;
  /** Those of them that are programs. */
  programs: string[];
  /** Shell lines that put the probes in the way of whatever runner the command goes on to start. */
  prelude: string;
}

/** Compilers that keep function names call this helper from the source text that is sent. */
const PROLOGUE = `'use strict';\nconst __name = (value) => value;\nconst createKit = ${createKit};\n`;
const PRELOAD = `--require ${PROBES}/preload.cjs`;

const shimFolder = (program: string): string => `${PROBES}/bin/${program}`;

/** Stands in for a program on PATH. It steps off PATH first, since version managers search PATH again. */
const shim = (program: string, body: string): string =>
  `#!/bin/bash\nown=${shimFolder(program)}:\nPATH=\${PATH//"$own"/}\n${body}\nexec ${program} "$@"\n`;

/** Builds the probes of every runner. Which of them will be needed shows only once the command runs. */
export function buildProbes(kitSettings: Omit<KitSettings, 'probes' | 'runner'>, checkoutFiles: string[]): Probes {
  const files: Record<string, string> = { [OBSERVATIONS]: '' };
  const exports = ['export COUNTERSIGN_CHECKOUT="$PWD"', `export NODE_OPTIONS="${PRELOAD} $NODE_OPTIONS"`];
  // A script such as `NODE_OPTIONS=--experimental-vm-modules jest` drops the preload, and this shim restores it.
  const shims: Record<string, string> = { node: `export NODE_OPTIONS="${PRELOAD} \${NODE_OPTIONS//"${PRELOAD}"/}"` };
  const preloads = [`process.env.PATH = '${shimFolder('node')}:' + process.env.PATH;`];
  const ownFiles = checkoutFiles.filter((path) => !/(?:^|\/)(?:node_modules|_*fixtures_*)\//.test(path));

  for (const runner of RUNNERS) {
    const folder = `${PROBES}/${runner.name}`;
    const settings = JSON.stringify({ ...kitSettings, probes: PROBES, runner: runner.name } satisfies KitSettings);
    const kit = `createKit(require, ${settings})`;
    const own = {
      ...runner.files,
      'settings.json': settings,
      'files.json': JSON.stringify(ownFiles.filter((path) => runner.canaryFiles?.test(path))),
    };
    for (const [name, text] of Object.entries(own)) files[`${runner.name}/${name}`] = text;
    for (const preload of runner.preloads ?? []) {
      // A version of a runner that its probe does not fit still runs, and is judged by its exit code.
      preloads.push(`try { if (process.env.COUNTERSIGN_CHECKOUT) (${preload})(${kit}); } catch {}`);
    }
    if (runner.wrap) {
      const run = `(${runner.wrap.test})(kit, process.argv.slice(3)).then((code) => (process.exitCode = code));`;
      files[`${runner.name}/test.cjs`] = `${PROLOGUE}const kit = ${kit};\nkit.enter();\n${run}\n`;
      shims[runner.wrap.program] =
        `[ "$COUNTERSIGN_CHECKOUT" ] && [ "$1" = test ] && NODE_OPTIONS= exec '${process.execPath}' ${folder}/test.cjs "$@"`;
    }
    if (runner.prelude) exports.push(runner.prelude(folder));
    for (const program of runner.shim?.programs ?? []) {
      shims[program] = `${shims[program] ?? ''}\n${runner.shim?.script(folder)}`;
    }
  }

  const inMainThread = `require('node:worker_threads').isMainThread`;
  files['preload.cjs'] =
    `${PROLOGUE}if (process.env.COUNTERSIGN_CHECKOUT && ${inMainThread}) {\n${preloads.join('\n')}\n}\n`;
  const programs = Object.entries(shims).map(([program, body]) => {
    files[`bin/${program}/${program}`] = shim(program, body);
    exports.push(`hash ${program} 2>/dev/null && PATH=${shimFolder(program)}:$PATH`);
    return `bin/${program}/${program}`;
  });
  return { files, programs, prelude: `${exports.join('; ')}\n` };
}
