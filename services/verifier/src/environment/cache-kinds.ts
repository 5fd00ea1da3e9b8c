import { shellQuote } from '@countersign/local/run';
import { isWithin } from '@countersign/repo/paths/is-within';
import { isOfC, toolRoleOf } from '@countersign/repo/paths/names';
import { partsOf } from '@countersign/sandbox/disk/confined-files';
import { JEST_CACHE, UNFIT_TO_KEEP } from '../runners/probes/layout';

/** How a version differs, at one path, from the one that wrote a cache. */
export interface Edit {
  path: string;
  how: 'added' | 'changed' | 'removed';
}

/** What one tool builds, and when that may be used again. */
export interface CacheKind {
  name: string;
  /** Bash that adds to `roots` what is to be kept. It starts beside `workspace` and `home`, and `$new` finds fresh files. */
  roots: string;
  /** What `find` is to keep of those. */
  only?: string;
  /** Bash that runs on the copy. */
  afterwards?: string;
  /** Files are otherwise dated before every source, so that a tool which goes by time builds the project anew. */
  isDatedAhead?: boolean;
  /** It was made from installed dependencies, so it serves only beside the same result of the set-up. */
  needsSetup?: boolean;
  /** Whether its tool might overlook this edit. */
  isSpoiledBy?(edit: Edit): boolean;
}

const isSetting = (path: string): boolean => (toolRoleOf(path) ?? 'ci') !== 'ci';
const HEADER = /\.(?:h(?:h|pp|xx)?|inc|inl)$/;

/** Go finds what it has built by the hash of all that went in, save the C files outside a package. */
const GO: CacheKind = {
  name: 'go',
  roots: 'roots=(home/.cache/go-build)',
  // Go keeps the results of tests there too. This is how `go clean -testcache` voids them.
  afterwards: 'mkdir -p home/.cache/go-build; date +%s%N >home/.cache/go-build/testexpire.txt',
  // Go touches each file over an hour old that it uses, and the kernel would copy it for that.
  isDatedAhead: true,
  isSpoiledBy: ({ path }) => isOfC(path),
};

/** ccache goes by hashes too, but does not notice a new header that hides another. */
export const CCACHE: CacheKind = {
  name: 'ccache',
  roots: 'roots=(home/.cache/ccache home/.ccache)',
  isSpoiledBy: ({ path, how }) => how === 'added' && HEADER.test(path),
};

/** Only the crates that came from a registry. Nothing that was built from the project's files is left to be found. */
const cargoIn = (folders: string[]): CacheKind => ({
  name: 'cargo',
  roots: `for target in ${folders.map((folder) => shellQuote(`workspace/${folder}target`)).join(' ')}; do
    for unit in "$target"/{*,*/*}/.fingerprint/*; do
      name=\${unit##*/} profile=\${unit%/.fingerprint/*}
      compgen -G "home/.cargo/registry/src/*/\${name%-*}-[0-9]*.*.*" >/dev/null || continue
      roots+=("$unit" "$profile/build/$name" "$profile"/deps/*-"\${name##*-}"*)
    done
    [[ ! $roots ]] || roots+=("$target/CACHEDIR.TAG")
  done`,
});

/** Python trusts bytecode by a file's size and time, so it is kept only of what the set-up installed and no step changed. */
const PYTHON: CacheKind = {
  name: 'python',
  roots: `roots=({workspace/{.venv,venv},home/.local,home/.cache/pypoetry/virtualenvs/*}/lib/python*/site-packages/)
    [[ $roots && -z $(find "\${roots[@]}" -name '*.py' $new -print -quit) ]] || roots=()`,
  only: "-path '*/__pycache__/*.pyc'",
  needsSetup: true,
};

/** Jest finds a transformed file by the hash of its text. Its probe says when more than settings went into one. */
const JEST: CacheKind = {
  name: 'jest',
  roots: `[[ -e home/${JEST_CACHE}/${UNFIT_TO_KEEP} ]] || roots=(home/${JEST_CACHE}/jest-transform-cache-*)`,
  needsSetup: true,
  isSpoiledBy: ({ path }) => isSetting(path),
};

export const NAMED = 'named';

/** A tool makes anew what is older than its sources, but leaves what it made from a file that is gone, or by an old rule. */
function named(caches: string[]): CacheKind {
  const roots = caches.map((path) =>
    (path.startsWith('~/') ? ['home', ...partsOf(path.slice(2))] : ['workspace', ...partsOf(path)]).join('/'),
  );
  return {
    name: NAMED,
    roots: `roots=(${roots.map(shellQuote).join(' ')})`,
    isSpoiledBy: ({ path, how }) =>
      how === 'removed' || isSetting(path) || roots.some((root) => isWithin(`workspace/${path}`, root)),
  };
}

/** The kinds that a repository with these files may fill, besides the `caches` that it names. */
export function kindsFor(
  paths: string[],
  { caches = [], setup, hasCcache }: { caches?: string[]; setup?: string; hasCcache?: boolean },
): CacheKind[] {
  const has = (name: RegExp): boolean => paths.some((path) => name.test(path));
  const crates = paths.flatMap((path) => /^(.*\/)?Cargo\.toml$/.exec(path)?.[0].replace(/Cargo\.toml$/, '') ?? []);
  return [
    ...(caches.length > 0 ? [named(caches)] : []),
    ...(has(/(?:^|\/)go\.mod$/) ? [GO] : []),
    ...(crates.length > 0 ? [cargoIn(crates)] : []),
    ...(hasCcache && has(/\.(?:c|cc|cpp|cxx)$/) ? [CCACHE] : []),
    ...(setup && has(/\.py$/) ? [PYTHON] : []),
    ...(setup && has(/(?:^|\/)package\.json$/) ? [JEST] : []),
  ];
}

/** Both hold the id of each file. */
export function editsBetween(then: ReadonlyMap<string, string>, now: ReadonlyMap<string, string>): Edit[] {
  const removed = [...then.keys()].filter((path) => !now.has(path));
  const written = [...now.keys()].filter((path) => then.get(path) !== now.get(path));
  return [
    ...removed.map((path): Edit => ({ path, how: 'removed' })),
    ...written.map((path): Edit => ({ path, how: then.has(path) ? 'changed' : 'added' })),
  ];
}
