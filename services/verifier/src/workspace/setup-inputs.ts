import { commandsIn, plainCommandsIn } from '@countersign/repo/shell/commands';

/** Commands that install dependencies and read nothing of a repository but the files that MANIFESTS matches. */
const FLAGS = String.raw`( --?[a-zA-Z][\w-]*(=[\w,]+)?)*`;
const VENV = String.raw`(\./)?\.?venv`;
const INSTALLER = new RegExp(
  `^(${[
    `command -v [\\w-]+|python3 -m pytest --version|npm install -g --prefix ~/\\.local (pnpm|yarn|bun|@yarnpkg/cli-dist)@[\\w.-]+`,
    `(npm (ci|install|i)|(pnpm|bun) (install|i)|yarn( install)?|go mod download|cargo (fetch|nextest --version))${FLAGS}`,
    `python[\\d.]* -m venv${FLAGS} ${VENV}`,
    `(\\.|source) ${VENV}/bin/activate`,
    `(${VENV}/bin/)?(python[\\d.]* -m )?pip3? install( (-q|--quiet|-U|--upgrade|--user|--no-deps|--require-hashes|-[rc] [\\w./-]+\\.txt|[a-zA-Z][\\w-]*(==[\\w.]+)?))+`,
  ].join('|')})$`,
);

const MANIFESTS =
  /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|\.npmrc|pnpm-(lock|workspace)\.yaml|bun\.lockb?|bunfig\.toml|yarn\.lock|\.yarnrc(\.yml)?|\.pnpmfile\.[cm]js|binding\.gyp|(requirements|constraints)[^/]*(\/[^/]+)?\.txt|[^/]+[-_]requirements\.txt|\.(python|node)-version|\.tool-versions|go\.(mod|sum|work|work\.sum)|Cargo\.(toml|lock)|rust-toolchain(\.toml)?|\.cargo\/config(\.toml)?)$/;

/** cargo reads no manifest whose crate has no root. */
const CRATE_ROOT = /(^|\/)src\/(lib|main)\.rs$/;

const PACKAGE = /package\.json$/;

/** By file name, the signs that installing reads or runs other files of the repository. */
const REACHES_FURTHER: [RegExp, RegExp][] = [
  [PACKAGE, /"(file|link|portal|patch):|patchedDependencies|"injected"/],
  [/(pnpm-workspace\.yaml|\.npmrc)$/, /(file|link):|(patched|config)Dependencies|inject|pnpmfile|install-links/i],
  [/\.txt$/, /^\s*(-e|--editable|-f|--find-links|\.|[\w-]+\/)|file:/m],
  [/\.yarnrc(\.yml)?$/, /yarn-?path|plugins|offline-mirror/i],
  [/(binding\.gyp|\.pnpmfile\.[cm]js)$/, /^/],
];

/**
 * The files that a setup is given, when it is known to need only manifests and lock files. It then sees no others,
 * so claims that share these can share its result. Any other setup sees the whole tree and is cached by all of it.
 */
export async function manifestsFor(setup: string, paths: Iterable<string>): Promise<string[] | undefined> {
  const commands = await plainCommandsIn(setup);
  if (!commands?.every((words) => INSTALLER.test(words.join(' ')))) return undefined;
  const needsRoots = setup.includes('cargo');
  return [...paths].filter((path) => MANIFESTS.test(path) || (needsRoots && CRATE_ROOT.test(path)));
}

const INSTALL_SCRIPT = /"((pre|post)?(install|prepare)|prepublish|dependencies)"\s*:\s*"/;

const runsScripts = async (setup: string): Promise<boolean> =>
  (await commandsIn(setup)).some(
    ({ words }) =>
      /^(npm|pnpm|yarn|bun)$/.test(words[0] ?? '') && !words.some((word) => /^(--ignore-scripts|-g)$/.test(word)),
  );

/** Whether installing needs more than these manifests, which are given by their paths. */
export async function reachesFurther(setup: string, manifests: [path: string, text: string][]): Promise<boolean> {
  const has = (name: RegExp, sign: RegExp): boolean =>
    manifests.some(([path, text]) => name.test(path) && sign.test(text));
  // The packages of a workspace are links to the checkout's own, but a program is linked only if its file is there.
  const isWorkspace = has(PACKAGE, /"workspaces"/) || has(/pnpm-workspace\.yaml$/, /^packages:/m);
  return (
    REACHES_FURTHER.some(([name, sign]) => has(name, sign)) ||
    (isWorkspace && has(PACKAGE, /"bin"\s*:/)) ||
    (has(PACKAGE, INSTALL_SCRIPT) && runsScripts(setup))
  );
}
