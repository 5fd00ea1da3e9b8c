import { readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { decodeText } from '@countersign/repo/text';
import type { PoolSettings } from '../settings';
import { type Host, parseHost, type Target, targetOf } from './hosts';

/** The worker's variables that say where packages come from. */
export const REGISTRY_SETTINGS = new RegExp(
  `^(${[
    '(https?|no)_proxy',
    'npm_config_(@[^:]+:)?registry|COREPACK_(NPM_REGISTRY|INTEGRITY_KEYS)|BUN_CONFIG_REGISTRY',
    'YARN_(REGISTRY|NPM_REGISTRY_SERVER|UNSAFE_HTTP_WHITELIST)',
    '(PIP|UV)_((EXTRA_)?INDEX_URL|FIND_LINKS)|PIP_(TRUSTED_HOST|NO_INDEX)|UV_((DEFAULT_)?INDEX|INSECURE_HOST)',
    'GO((NO)?PROXY|PRIVATE|(NO)?SUMDB|INSECURE)',
    'CARGO_REGISTRIES_\\w+_(INDEX|PROTOCOL)',
    'MAVEN_MIRROR_URL|MVNW_REPOURL',
    'BUNDLE_MIRROR__.+',
  ].join('|')})$`,
  'i',
);

/** The variables that a set-up gets. An address with a password in it is passed on only when the operator names it. */
export const setupVariables = ({
  environment,
  setupEnv,
}: Pick<PoolSettings, 'environment' | 'setupEnv'>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(environment).flatMap(([name, value = '']) =>
      setupEnv.includes(name) || (REGISTRY_SETTINGS.test(name) && !value.includes('@')) ? [[name, value]] : [],
    ),
  );

/** The operator's own settings of package managers. No sandbox sees them, but a lock file made with them names their hosts. */
function settingsFiles(environment: NodeJS.ProcessEnv): string[] {
  const { HOME = '', XDG_CONFIG_HOME, CARGO_HOME, COMPOSER_HOME } = environment;
  const inHome = [
    '.npmrc',
    '.yarnrc',
    '.yarnrc.yml',
    '.pip/pip.conf',
    '.m2/settings.xml',
    '.bundle/config',
    '.gemrc',
    '.nuget/NuGet/NuGet.Config',
  ];
  const inConfig = ['pip/pip.conf', 'uv/uv.toml', 'go/env', 'composer/config.json'];
  return [
    ...inHome.map((path) => join(HOME, path)),
    ...inConfig.map((path) => join(XDG_CONFIG_HOME || join(HOME, '.config'), path)),
    join(CARGO_HOME || join(HOME, '.cargo'), 'config.toml'),
    join(COMPOSER_HOME || join(HOME, '.composer'), 'config.json'),
    ...['/etc/npmrc', '/etc/pip.conf', join(process.execPath, '../../etc/npmrc')],
    ...[environment.npm_config_userconfig, environment.NPM_CONFIG_USERCONFIG, environment.PIP_CONFIG_FILE],
    // A relative path could lead into a repository.
  ].filter((path) => path !== undefined && isAbsolute(path)) as string[];
}

/** Comments, and what names an author's page or a proxy that no set-up is given. */
const NO_REGISTRY = /<!--[^]*?-->|^\s*(?:[#;]|(?:https?[-_]?)?proxy\b|init[-.]).*/gim;

function registriesIn(file: string): string {
  try {
    return decodeText(readFileSync(file)).replace(NO_REGISTRY, '').replaceAll('\\/', '/');
  } catch {
    return '';
  }
}

export const targetsIn = (text: string): Target[] =>
  (text.match(/\b(?:https?|ssh|git|socks\w*):\/\/[^\s/"'<>,|]+/gi) ?? [])
    .filter((url) => URL.canParse(url))
    .map((url) => targetOf(new URL(url)));

/** The gateway speaks to such a proxy on a set-up's behalf, so that it is no way round the rule. */
export const isChained = (name: string, value: string): boolean =>
  /^https?_proxy$/i.test(name) && !/^socks/i.test(value);

/** All that is open to set-ups and makers' HTTP steps besides public hosts. None of it comes from a repository. */
export function allowedHosts(settings: Pick<PoolSettings, 'environment' | 'setupEnv' | 'allowHosts'>): Host[] {
  const { environment, setupEnv, allowHosts } = settings;
  const variables = Object.entries(environment).flatMap(([name, value = '']) => {
    const isProxy = setupEnv.includes(name) && /_proxy$/i.test(name);
    return (isProxy || REGISTRY_SETTINGS.test(name)) && !isChained(name, value) ? value : [];
  });
  const configured = [...variables, ...settingsFiles(environment).map(registriesIn)].flatMap(targetsIn);
  return [...allowHosts.flatMap((entry) => parseHost(entry) ?? []), ...configured];
}
