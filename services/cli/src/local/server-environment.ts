import { delimiter, isAbsolute, resolve } from 'node:path';
import { FETCH_ENV } from '@countersign/repo/git/mirror';
import { TOOLCHAIN_VARIABLES } from '@countersign/sandbox/toolchains';
import { REGISTRY_SETTINGS } from '@countersign/verifier/network/registries';

type Environment = Record<string, string>;

/** A client's own settings are left out, and so is the folder, which the server is told. */
const SERVICE_SETTINGS = /^(COUNTERSIGN_(?!(URL|TOKEN|TOKEN_FILE|TASK|DATA|PROJECT)$)|OTEL_)/;
/** Where the person's tools and their settings are. */
const PLACES = /^(PATH|HOME|TMPDIR|\w+_HOME|GEM_PATH|PIP_CONFIG_FILE|npm_config_userconfig|NPM_CONFIG_USERCONFIG)$/;
const LISTS_OF_NAMES = ['COUNTERSIGN_LEND_ENV', 'COUNTERSIGN_SETUP_ENV', 'COUNTERSIGN_REVIEWER_ENV'];

/** A server in the background does not run in the person's folder. */
const FILES = /^COUNTERSIGN_\w+_FILE$/;

const READ_WHOLE = [SERVICE_SETTINGS, PLACES, FETCH_ENV, ...TOOLCHAIN_VARIABLES];

/**
 * What the services read of a person's shell, on top of what an `earlier` one gave. One server checks several
 * repositories, so the earlier PATH stays behind the new one. An empty variable takes an earlier value away.
 */
export function serverEnvironment(shell: NodeJS.ProcessEnv, earlier: Environment = {}): Environment {
  const folders = [shell.PATH, earlier.PATH].flatMap((path) => path?.split(delimiter) ?? []).filter(isAbsolute);
  const all: NodeJS.ProcessEnv = { ...earlier, ...shell, PATH: [...new Set(folders)].join(delimiter) };
  const named = LISTS_OF_NAMES.flatMap((list) => all[list]?.split(',') ?? []).map((name) => name.trim());
  return Object.fromEntries(
    Object.entries(all).flatMap(([name, value = '']) => {
      if (value && FILES.test(name)) return [[name, resolve(value)]];
      if (named.includes(name) || (value && READ_WHOLE.some((names) => names.test(name)))) return [[name, value]];
      // No set-up gets an address with a password, and the verifier reads only its host.
      return value && REGISTRY_SETTINGS.test(name) ? [[name, value.replace(/\/\/[^/\s]*@/g, '//withheld@')]] : [];
    }),
  );
}
