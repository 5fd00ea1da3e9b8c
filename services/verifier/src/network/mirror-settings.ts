import { readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parsed } from '@countersign/repo/detect/project-files';
import { decodeText } from '@countersign/repo/text';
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

export function mirrorSettings(environment: NodeJS.ProcessEnv): MirrorSettings {
  const { HOME = '', XDG_CONFIG_HOME, COMPOSER_HOME, MAVEN_MIRROR_URL } = environment;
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
  const composerHomes = [
    COMPOSER_HOME,
    join(XDG_CONFIG_HOME || join(HOME, '.config'), 'composer'),
    join(HOME, '.composer'),
  ];
  const composer = composerHomes.map((folder = '') => folder && read(join(folder, 'config.json'))).find(Boolean);
  const files = {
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
