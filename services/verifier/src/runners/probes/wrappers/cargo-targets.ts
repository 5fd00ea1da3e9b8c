import { spawnSync } from 'node:child_process';
import { dirname, relative } from 'node:path';
import { chosenFiles, harmlessly, isChosen, settings } from '../run';

interface Target {
  name: string;
  kind: string[];
  src_path: string;
  test: boolean;
  'required-features'?: string[];
}

interface Package {
  id: string;
  name: string;
  manifest_path: string;
  targets: Target[];
}

const NAMES_TARGETS = /^--(?:lib|doc|archive-file(?:=.*)?|(?:bin|test|example|bench)(?:e?s|=.*)?)$/;

/** The packages that the command tests. Nothing if that is not known, as for a pattern or before Cargo 1.71. */
function testedPackages(program: string, args: string[]): Package[] | undefined {
  const valuesOf = (option: string): string[] =>
    Array.from(
      `\0${args.join('\0')}`.matchAll(RegExp(`\0(?:${option})[=\0]?([^\0]+)`, 'g')),
      ([, value = '']) => value,
    );
  const toolchain = args.slice(0, 1).filter((arg) => arg.startsWith('+'));
  const manifest = valuesOf('--manifest-path').map((path) => `--manifest-path=${path}`);
  const asking = [...toolchain, 'metadata', '--no-deps', '--offline', '--format-version=1', ...manifest];
  const { stdout } = spawnSync(program, asking, { encoding: 'utf8', maxBuffer: Infinity });
  const { packages, workspace_default_members: usual } = JSON.parse(stdout) as {
    packages: Package[];
    workspace_default_members?: string[];
  };
  const [named, excluded] = [valuesOf('-p|--package'), valuesOf('--exclude')];
  if (![...named, ...excluded].every((each) => packages.some(({ name }) => name === each))) return undefined;
  if (args.some((arg) => /^--(?:workspace|all)$/.test(arg)))
    return packages.filter(({ name }) => !excluded.includes(name));
  if (named.length > 0) return packages.filter(({ name }) => named.includes(name));
  return packages.length === 1 ? packages : usual && packages.filter(({ id }) => usual.includes(id));
}

/** A target is chosen by the name that Cargo or nextest gives its unit, or by a file that may be one of its modules. */
function optionsFor({ name: owner, manifest_path: manifest, targets }: Package): string[] {
  const files = chosenFiles().filter((file) => file.endsWith('.rs'));
  const modules = files.filter((file) => !targets.some((target) => target.src_path === file));
  return targets.flatMap(({ name, kind: [kind = ''], src_path: root, test, 'required-features': features }) => {
    if (kind === 'custom-build') return [];
    const [crate, isLibrary] = [name.replaceAll('-', '_'), !/^(?:bin|test|example|bench)$/.test(kind)];
    const option = isLibrary ? '--lib' : `--${kind}=${name}`;
    const inNextest = isLibrary ? owner : `${owner}::${kind === 'test' ? '' : `${kind}/`}${name}`;
    const documentation = isLibrary && isChosen(`doc-tests (${crate})`) ? ['--doc'] : [];
    if ([`${relative(dirname(manifest), root)} (${crate})`, crate, inNextest].some(isChosen))
      return [option, ...documentation];
    const holdsFile = files.includes(root) || modules.some((file) => file.startsWith(`${dirname(root)}/`));
    // Cargo passes over a target whose features are off, but refuses to be asked for it.
    return test && holdsFile ? [features?.length ? '--tests' : option, ...documentation] : documentation;
  });
}

/** The arguments, with options added `at` a place so that only what is chosen is built. Nothing if none of it is here. */
export function withChosenTargets(program: string, args: string[], at: number): string[] | undefined {
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const packages = settings.only && harmlessly(() => testedPackages(program, own));
  if (!packages) return args;
  const options = [...new Set(packages.flatMap(optionsFor))];
  if (options.length === 0) return undefined;
  // Cargo runs documentation tests only alone or with everything.
  const isMixed = options.includes('--doc') && (options.length > 1 || own.includes('--all-targets'));
  if (isMixed || own.some((arg) => NAMES_TARGETS.test(arg))) return args;
  return args.toSpliced(at, 0, ...options).filter((arg) => arg !== '--all-targets');
}
