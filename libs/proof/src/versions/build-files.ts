import { posix } from 'node:path';
import { diffArrays } from 'diff';
import { manifestOf } from './manifests';
import { mixManifest } from './mix-manifest';

export interface Files {
  /** Whether the version that is being put together has this file. */
  exists(path: string): boolean;
  /** Whether either side has it as code, such as a list of sources or tests would name. */
  isListed(path: string): boolean;
}

/**
 * `frame`, with those differences of `donor` that travel with the code: dependencies from a registry, the product's
 * own description, and entries in a list of files.
 */
export function mixBuildFile(path: string, frame: string, donor: string, files: Files): string {
  const manifest = manifestOf(path);
  return manifest ? mixManifest(manifest, frame, donor) : mixText(path, frame, donor, files);
}

/** By file name, a whole statement that asks a registry for a dependency. */
const DEPENDENCIES: [RegExp, RegExp][] = [
  [/pom\.xml$/, /<dependency>(?:(?!systemPath)[^]){0,1000}?<\/dependency>|<\/?dependencies>/],
  [/\.gradle(?:\.kts)?$/, /\b\w*(?:[iI]mplementation|[aA]pi|Only)[ (]+(?:["'][\w.-]+:[^"'\n]+["']|libs\.[\w.]+)\)?/],
  [/\.(?:[cf]sproj|props)$/, /<Package(?:Reference|Version) [^>]*\/>/],
  [/go\.mod$/, /^(?:require )?\t?[\w.~/-]+ v[\w.+-]+(?: \/\/ indirect)?$|^require \($|^\)$|^(?:go|toolchain) \S+$/],
  [/(?:Gemfile|\.gemspec)$/, /\b(?:gem|\w+\.add_\w*dependency)[ (]+["'][\w-]+["'](?:, *["'][^"'\n]*["'])*\)?$/],
  [/\.(?:txt|in)$(?<!CMakeLists\.txt|MANIFEST\.in|Makefile\.in)/, /^\w[^/:\n]*$|^ +--hash=.*$/],
  [/setup\.(?:py|cfg)$/, /["']?[\w.[\]-]+ ?[<>=~!]=[\d.,<>=!* ]+["']?/],
];
/** A number of this form may be an expected value too, so it counts only where it is called a version. */
const VERSION = /(?<![\w-])(?!\w*(?:EXPECT|expect))(?:\w*VERSION|version|Version)[ :=>"']+v?\d+\.\d+[\w.+-]*["']?/;
const SEPARATOR = /^[\s,\\"']+$/;
/** A build file that was rewritten whole is not worth the time that comparing it takes. */
const MOST_EDITS = 2000;

function mixText(path: string, frame: string, donor: string, { exists, isListed }: Files): string {
  const statement = DEPENDENCIES.find(([name]) => name.test(path))?.[1].source ?? '(?!)';
  const dependency = `${statement}|${VERSION.source}`;
  const isDependency = (token: string): boolean => new RegExp(`^(?:${dependency})$`).test(token);
  const item = String.raw`<Compile Include="[^"]+" ?/>`;
  const pattern = new RegExp(String.raw`${dependency}|${item}|["']?[\w\x80-\uffff./$\{\}+-]+["']?|[^]`, 'gm');
  const tokensOf = (text: string): string[] => text.replaceAll('\r\n', '\n').match(pattern) ?? [];

  function fileOf(token: string): string | undefined {
    const name = token
      .replace(/^[^"']*["']|["'].*$/g, '')
      .replace(/^\$\{\w+\}\//, '')
      .replaceAll('\\', '/');
    return [posix.join(posix.dirname(path), name), posix.normalize(name)].find(isListed);
  }
  const travels = (token: string): boolean =>
    SEPARATOR.test(token) || isDependency(token) || fileOf(token) !== undefined;

  /** An entry stays in a list, or joins it, exactly when its file is there. */
  function mixStretch({ own, given }: Stretch): string[] {
    if (own === given || ![...own, ...given].every(travels)) return own;
    const isThere = (token: string): boolean => exists(fileOf(token) ?? '');
    const staying = own.filter((token) => isThere(token) && !given.includes(token));
    const absent = given.filter((token) => fileOf(token) !== undefined && !isThere(token));
    if (staying.length + absent.length === 0) return given;
    const entries = [...staying, ...given.filter((token) => isEntry(token) && !absent.includes(token))];
    if (entries.join() === own.filter(isEntry).join()) return own;
    const model = given.some(isEntry) ? given : own;
    const [first, last] = [model.findIndex(isEntry), model.findLastIndex(isEntry)];
    return [...model.slice(0, first), entries.join(model.includes(',') ? ', ' : ' '), ...model.slice(last + 1)];
  }

  const stretches = compare(tokensOf(frame), tokensOf(donor));
  const mixed = stretches?.flatMap(mixStretch).join('');
  return [donor, frame].find((text) => tokensOf(text).join('') === mixed) ?? mixed ?? frame;
}

const isEntry = (token: string): boolean => !SEPARATOR.test(token);

/** A stretch of a file as the frame and the donor have it. Where they agree, the two are one array. */
interface Stretch {
  own: string[];
  given: string[];
}

/** Changes with nothing but separators between them on a line are one stretch, so that a new statement stays whole. */
function compare(frame: string[], donor: string[]): Stretch[] | undefined {
  const parts = diffArrays(frame, donor, { maxEditLength: MOST_EDITS });
  if (!parts) return undefined;
  const stretches: Stretch[] = [];
  let open: Stretch | undefined;
  for (const { value, added, removed } of parts) {
    const isGap = open !== undefined && !value.some(isEntry) && !value.includes('\n');
    if (!added && !removed && !isGap) {
      open = undefined;
      stretches.push({ own: value, given: value });
      continue;
    }
    if (!open) stretches.push((open = { own: [], given: [] }));
    if (!added) open.own.push(...value);
    if (!removed) open.given.push(...value);
  }
  return stretches;
}
