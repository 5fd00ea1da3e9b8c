import { posix } from 'node:path';
import { toolRoleOf } from '@countersign/repo/paths/names';
import type { Change, Edit } from './brief';
import { manifestOf, readManifest, valueAt } from './versions/manifests';

const CHECK_SCRIPT = /^(?:pre|post)?(?:test|lint|check|type-?check|cover)/;
const CHECK_SECTION = /^\[\s*(?:tool:pytest|coverage:|tox:|testenv|flake8|mypy)/;

const QUOTED_LENGTH = 100;

const COMMENT = /(?:^|\s)(?:#|\/\/).*/gm;
/** A version says so by its form, or by what it stands beside. A bare number elsewhere may be a threshold. */
const VERSION =
  /(?<=@)[\da-f]{40}\b|\bv\d[\w.-]*|\b\d+\.\d+\.[\dx][\w.-]*|(?<=[@^~]|[=<>]=)\d[\w.-]*|\bpy(?:py)?-?\d[\w.]*/g;
const ABOUT_VERSIONS =
  /version|env_?list|\b(?:node|python|go|java|ruby|rust|php|toolchain|image|rev|os|runs-on|target|lib)\b/i;
const NUMBERED = /[\w.-]*\d[\w.-]*|\b\w+-latest\b/g;
const FILE = /^[\w.*@/{}-]*(?:\/|\*|\w\.[a-z]{1,4}$)[\w.*@/{}-]*$/;

interface Word {
  word: string;
  line: string;
}

/** The words of some settings, but for comments, layout, versions and the entries of lists of files. */
function substanceOf(text: string): Word[] {
  let key = '';
  return text
    .replace(COMMENT, '')
    .split('\n')
    .flatMap((line) => {
      key = /^[\s"'-]*([\w-]+)["']?\s*[:=]/.exec(line)?.[1] ?? key;
      const plain = line.replace(VERSION, '');
      const words = (ABOUT_VERSIONS.test(key) ? plain.replace(NUMBERED, '') : plain).match(/[^\s"',[\]{}]+/g) ?? [];
      // A file that stands alone after its key is a setting, such as the configuration to extend, and no list.
      const isList = /\[|^\s*(?:- )?["']?[^\s:=]+["']?,?\s*$/.test(line);
      return words
        .filter((word) => word !== '-' && !(isList && FILE.test(word)))
        .map((word) => ({ word, line: line.trim() }));
    });
}

/** The first line in which two texts differ in substance, for a person to go by. */
function firstChange(before: string, after: string): string | undefined {
  const [old, now] = [substanceOf(before), substanceOf(after)];
  const at = Array.from({ length: Math.max(old.length, now.length) }).findIndex(
    (_, index) => old[index]?.word !== now[index]?.word,
  );
  if (at < 0) return undefined;
  const isNew = now[at] !== undefined && (now.length > old.length || !old.some(({ line }) => line === now[at]?.line));
  return isNew
    ? `now has “${now[at]?.line.slice(0, QUOTED_LENGTH)}”`
    : `no longer has “${old[at]?.line.slice(0, QUOTED_LENGTH)}”`;
}

/** The settings of checks in a file, by what to call each in a message. */
function checksIn(path: string, text: string, scripts: ReadonlySet<string>): Map<string, string> {
  if (['settings', 'ci'].includes(toolRoleOf(path) ?? '')) return new Map([[path, text]]);
  if (posix.basename(path) === 'setup.cfg') {
    const sections = text.split(/^(?=\[)/m).filter((section) => CHECK_SECTION.test(section));
    return new Map(sections.map((section) => [`${section.split(']')[0]}] in ${path}`, section]));
  }
  const manifest = manifestOf(path);
  const table = manifest && readManifest(manifest, text);
  const values = [
    ...(manifest?.checks ?? []).map((key) => [key, valueAt(table, key)] as const),
    ...Object.entries(valueAt(table, 'scripts') ?? {})
      .filter(([name]) => scripts.has(name) || CHECK_SCRIPT.test(name))
      .map(([name, script]) => [`the script ${name}`, script] as const),
  ].filter(([, value]) => value !== undefined);
  return new Map(values.map(([name, value]) => [`${name} in ${path}`, JSON.stringify(value, null, 1)]));
}

interface ChangedSetting {
  name: string;
  path: string;
  how: string;
}

/**
 * The existing checks whose settings change in more than versions and lists of files.
 * `scripts` are the package scripts that steps run.
 */
export function changedSettings({ edits }: Change, scripts: ReadonlySet<string>): ChangedSetting[] {
  const changedIn = (path: string, { before, after, twin }: Edit): ChangedSetting[] => {
    if (before === undefined) return [];
    const now = checksIn(path, after ?? edits.get(twin ?? '')?.after ?? '', scripts);
    return [...checksIn(path, before, scripts)].flatMap(([name, text]) => {
      const how = firstChange(text, now.get(name) ?? '');
      return how ? { name, path, how } : [];
    });
  };
  return [...edits].flatMap(([path, edit]) => changedIn(path, edit));
}
