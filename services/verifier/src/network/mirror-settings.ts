import { readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parsed } from '@countersign/repo/detect/project-files';
import { decodeText } from '@countersign/repo/text';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';
import { children, descendants, type Element, parseXml, text } from '../runners/xml';

/** The worker's own mirrors, as the settings of a sandbox's home. Only what is known to hold no secret is copied. */
export interface MirrorSettings {
  /** The sections of Maven's settings. */
  maven: string;
  /** By their paths in the home. */
  files: Record<string, string>;
  /** The mirrors that are folders. */
  folders: string[];
}

/** The elements to keep. An empty shape keeps the text. */
type Shape = { [name: string]: Shape };

const POLICY = { enabled: {}, updatePolicy: {}, checksumPolicy: {} };
const REPOSITORY = { id: {}, url: {}, layout: {}, releases: POLICY, snapshots: POLICY };
const PROFILE = {
  id: {},
  activation: { activeByDefault: {} },
  repositories: { repository: REPOSITORY },
  pluginRepositories: { pluginRepository: REPOSITORY },
};
const MIRROR = { id: {}, url: {}, mirrorOf: {}, blocked: {} };
const FROM_VARIABLE = /^\$\{env\.\w+\}$/;

const withoutLogin = (url: string): string => url.replace(/(?<=:\/\/)[^/]*@/, '');
const escaped = (value: string): string =>
  withoutLogin(value).replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
const valueOf = (element: Element, name: string): string => text(children(element, name)[0] ?? {}, '#text');

const copy = (element: Element, shape: Shape): string =>
  Object.entries(shape)
    .flatMap(([name, inner]) =>
      children(element, name).map(
        (child) => `<${name}>${copy(child, inner) || escaped(text(child, '#text'))}</${name}>`,
      ),
    )
    .join('');

function mavenSections(settings: Element, mirrors: Element[]): string {
  // A password that Maven takes from a variable is there only if the operator passes that variable to set-ups.
  const server = descendants(settings, 'servers', 'server').filter((each) =>
    FROM_VARIABLE.test(valueOf(each, 'password')),
  );
  return copy(
    { ...settings, mirrors: mirrors.length > 0 && [{ mirror: mirrors }], servers: server.length > 0 && [{ server }] },
    {
      mirrors: { mirror: MIRROR },
      servers: { server: { id: {}, username: {}, password: {} } },
      profiles: { profile: PROFILE },
      activeProfiles: { activeProfile: {} },
    },
  );
}

/** Gradle has no setting for a mirror, so it follows Maven's mirror of Central. */
const gradleScript = (url: string): string => `def follow = { repositories ->
  repositories.withType(MavenArtifactRepository) { repository ->
    if (!(repository.url?.host in ['repo.maven.apache.org', 'repo1.maven.org'])) return
    repository.url = '${withoutLogin(url).replace(/['\\]/g, '\\$&')}'
    if (repository.hasProperty('allowInsecureProtocol')) repository.allowInsecureProtocol = true
  }
}
settingsEvaluated { settings ->
  follow(settings.pluginManagement.repositories)
  if (settings.hasProperty('dependencyResolutionManagement')) follow(settings.dependencyResolutionManagement.repositories)
}
allprojects { project -> [project.buildscript.repositories, project.repositories].each(follow) }
`;

function composerConfig(json: string): string {
  const { repositories, config } = parsed<{ repositories?: object; config?: Element }>(json, JSON.parse) ?? {};
  const kept = ['type', 'url', 'packagist', 'packagist.org', 'name', ...Object.keys(repositories ?? {})];
  const sources = JSON.stringify(repositories, kept)?.replace(/"[^"]*"/g, withoutLogin);
  return sources ? `{"repositories":${sources},"config":{"secure-http":${config?.['secure-http'] !== false}}}\n` : '';
}

function nugetConfig(document: Element): string {
  const [sources] = descendants(document, 'configuration', 'packageSources');
  if (!sources) return '';
  const attributes = ['key', 'value', 'protocolVersion', 'allowInsecureConnections'];
  const adds = children(sources, 'add').map((add) => {
    const given = attributes.filter((name) => text(add, `@${name}`));
    return `<add ${given.map((name) => `${name}="${escaped(text(add, `@${name}`))}"`).join(' ')}/>`;
  });
  return `<configuration><packageSources><clear/>${adds.join('')}</packageSources></configuration>\n`;
}

/** The lines of a file of settings that name a registry. One that needs a login would refuse a set-up, where the public one may do. */
function linesOf(settings: string, key: RegExp, heading: string[] = []): string {
  const guarded = settings.match(/^\/\/[^/]+(?=.*:_(?:auth|password))/gm) ?? [];
  const isOpen = (line: string): boolean =>
    withoutLogin(line) === line && !line.includes('${') && !guarded.some((host) => line.includes(host));
  const lines = settings.split(/\r?\n/).filter((line) => key.test(line) && isOpen(line));
  return lines.length > 0 ? [...heading, ...lines, ''].join('\n') : '';
}

function cargoConfig(toml: string): string {
  const { source, registries } = parsed<Record<string, object>>(toml, parseToml) ?? {};
  const kept = [
    'source',
    'registries',
    'replace-with',
    'registry',
    'index',
    ...Object.keys({ ...source, ...registries }),
  ];
  const tables = JSON.stringify({ source, registries }, kept).replace(/"[^"]*"/g, withoutLogin);
  // A source that is a folder of the operator's is not there to be read.
  const isRemote = Object.values(source ?? {}).every((each) => 'replace-with' in each || 'registry' in each);
  return tables !== '{}' && isRemote ? stringifyToml(JSON.parse(tables)) : '';
}

export function mirrorSettings(environment: NodeJS.ProcessEnv): MirrorSettings {
  const { HOME = '', XDG_CONFIG_HOME, CARGO_HOME, COMPOSER_HOME, MAVEN_MIRROR_URL } = environment;
  // A relative path could lead into a repository.
  const read = (path: string): string =>
    (isAbsolute(path) && parsed<string>(path, () => decodeText(readFileSync(path)))) || '';
  const readXml = (path: string): Element => parsed<Element>(read(join(HOME, path)), parseXml) ?? {};

  const [settings = {}] = children(readXml('.m2/settings.xml'), 'settings');
  const named = {
    id: [{ '#text': 'central' }],
    mirrorOf: [{ '#text': 'central' }],
    url: [{ '#text': MAVEN_MIRROR_URL }],
  };
  const mirrors = [...(MAVEN_MIRROR_URL ? [named] : []), ...descendants(settings, 'mirrors', 'mirror')];
  const ofCentral = mirrors.find((mirror) =>
    /^(?!.*!central)(?:.*,)?(?:central|(?:external:)?\*)(?:,|$)/.test(valueOf(mirror, 'mirrorOf')),
  );
  const bundler = read(join(HOME, '.bundle/config')).match(/^BUNDLE_MIRROR__[^@\r\n]*$/gm);
  const config = XDG_CONFIG_HOME || join(HOME, '.config');
  const pip = [join(config, 'pip/pip.conf'), join(HOME, '.pip/pip.conf'), '/etc/pip.conf'].map(read).find(Boolean);
  const composerHomes = [COMPOSER_HOME, join(config, 'composer'), join(HOME, '.composer')];
  const composer = composerHomes.map((folder = '') => folder && read(join(folder, 'config.json'))).find(Boolean);
  const files = {
    '.npmrc': linesOf(read(join(HOME, '.npmrc')), /^(?:@[\w.-]+:)?registry *=/),
    '.config/pip/pip.conf': linesOf(pip ?? '', /^(?:(?:extra-)?index-url|trusted-host) *= *\S/, ['[global]']),
    '.config/go/env': linesOf(read(join(config, 'go/env')), /^GO(?:(?:NO)?PROXY|PRIVATE|(?:NO)?SUMDB)=/),
    '.cargo/config.toml': cargoConfig(read(join(CARGO_HOME || join(HOME, '.cargo'), 'config.toml'))),
    '.gradle/init.d/mirror.gradle': ofCentral ? gradleScript(valueOf(ofCentral, 'url')) : '',
    '.bundle/config': bundler ? ['---', ...bundler, ''].join('\n') : '',
    '.composer/config.json': composerConfig(composer ?? ''),
    '.nuget/NuGet/NuGet.Config': nugetConfig(readXml('.nuget/NuGet/NuGet.Config')),
  };
  const maven = mavenSections(settings, mirrors);
  const places = [maven, ...Object.values(files)].join('\n').match(/file:\/\/\/[^"'<\n]+|(?<=value=")\/[^"]+/g) ?? [];
  return {
    maven,
    files: Object.fromEntries(Object.entries(files).filter(([, content]) => content)),
    folders: [...new Set(places.map((place) => (isAbsolute(place) ? place : fileURLToPath(place))))],
  };
}
