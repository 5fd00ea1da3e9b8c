import { posix } from 'node:path';
import { isWorkflow } from '@countersign/repo/detect/ci-jobs';
import type { Layout } from '@countersign/repo/paths/layout';
import type { NamedFiles } from '@countersign/repo/paths/named-files';
import type { Change, Edit } from './brief';
import { manifestOf, readManifest, valueAt } from './versions/manifests';
import { checksOfWorkflow } from './workflow-checks';

const CHECK_SCRIPT = /^(?:pre|post)?(?:test|lint|check|type-?check|cover)/;
const CHECK_SECTION = /^\[\s*(?:tool:pytest|coverage:|tox:|testenv|flake8|mypy)/;

const CHECK_WORD = /(?<!la)test|lint|check|cover|jacoco|surefire|threshold|ignoreFailures|Werror/i;
/** A build file may gain tests and checks, but no line that lets one off. */
const LETS_OFF = /skip|ignore|exclude|disable|WILL_FAIL|\|\| (?:true|:)/i;

/** What a project calls its own tests and files, such as `skips_blank_lines`. */
const PLAIN_NAME = /(?<![-\w])[a-z]+(?:_[a-z\d]+)+\b(?!\s*[:=])/g;

const QUOTED_LENGTH = 100;

/** Without this line, a job or a step is only stricter. */
const TOLERANCE = /^[ -]*continue-on-error:.*\n?/gm;
/** A hook of pre-commit is known by its id and its owner, who may move it to a mirror. */
const HOOK_HOME = /(?<=\brepo: \S+\/)[\w.-]+$/gm;

const COMMENT = /(?:^|\s)(?:#|\/\/).*/gm;
/** A version says so by its form, or by what it stands beside. A bare number elsewhere may be a threshold. */
const VERSION =
  /(?<=\w@)[\w./-]+|\bv\d[\w.-]*|\b\d+\.\d+\.[\dx][\w.-]*|(?<=[@^~]|[=<>]=)\d[\w.-]*|\bpy(?:py)?-?\d[\w.]*/g;
const ABOUT_VERSIONS =
  /version|env_?list|\b(?:node|python|go|java|ruby|rust|php|toolchain|image|rev|os|runs-on|target|lib)\b/i;
const HOLDS_COMMANDS = /^(?:run|(?:\w+_)?script|commands?\w*|cmds?|sh)$/;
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
    .replace(HOOK_HOME, '')
    .split('\n')
    .flatMap((line) => {
      key = /^[\s"'-]*([\w-]+)["']?\s*[:=]/.exec(line)?.[1] ?? key;
      const plain = line.replace(VERSION, '');
      const words = (ABOUT_VERSIONS.test(key) ? plain.replace(NUMBERED, '') : plain).match(/[^\s"',[\]{}]+/g) ?? [];
      // A file that stands alone after its key is a setting, such as the configuration to extend, and no list.
      const isList = /\[|^\s*(?:- )?["']?[^\s:=]+["']?,?\s*$/.test(line) && !HOLDS_COMMANDS.test(key);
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
  // Lines may change places, and a command may be given more files.
  const spell = (words: Word[]): string[] => words.map(({ word }) => word);
  const linesOf = (words: Word[]): string =>
    words
      .map(({ line, word }) => `${line.replace(/,$/, '')} ${word}`)
      .sort()
      .join();
  const known = new Set(spell(old));
  const withoutNewFiles = spell(now).filter((word) => known.has(word) || !FILE.test(word));
  if (linesOf(old) === linesOf(now) || withoutNewFiles.join() === spell(old).join()) return undefined;
  const isNew = now[at] !== undefined && (now.length > old.length || !old.some(({ line }) => line === now[at]?.line));
  return isNew
    ? `now has “${now[at]?.line.slice(0, QUOTED_LENGTH)}”`
    : `no longer has “${old[at]?.line.slice(0, QUOTED_LENGTH)}”`;
}

/** The lines of a build file that speak of a check, and those that are indented under one. */
function linesAboutChecks(text: string): string[] {
  let depth = Infinity;
  return text.split('\n').filter((line) => {
    const indent = line.search(/\S/);
    if (indent >= 0 && indent <= depth)
      depth = CHECK_WORD.test(line) && /[:{>[(]\s*$|^\S+:/.test(line) ? indent : Infinity;
    return indent > depth || CHECK_WORD.test(line);
  });
}

/** The settings of checks in a file, by what to call each in a message. */
function checksIn(path: string, text: string, layout: Layout, named: NamedFiles[]): Map<string, string> {
  const jobs = isWorkflow(path) ? checksOfWorkflow(text, layout) : undefined;
  if (jobs) return new Map([...jobs].map(([id, job]) => [`the job ${id} in ${path}`, job]));
  const role = layout.toolRoleOf(path);
  const isScript = layout.isShell(path) && CHECK_WORD.test(path) && named.some(({ run }) => run.has(path));
  if (role === 'settings' || role === 'ci' || isScript) return new Map([[path, text]]);
  if (posix.basename(path) === 'setup.cfg') {
    const sections = text.split(/^(?=\[)/m).filter((section) => CHECK_SECTION.test(section));
    return new Map(sections.map((section) => [`${section.split(']')[0]}] in ${path}`, section]));
  }
  const manifest = manifestOf(path);
  if (!manifest && role === 'build') return new Map([[path, linesAboutChecks(text).join('\n')]]);
  const table = manifest && readManifest(manifest, text);
  const values = [
    ...(manifest?.checks ?? []).map((key) => [key, valueAt(table, key)] as const),
    ...Object.entries(valueAt(table, 'scripts') ?? {})
      .filter(([name]) => named.some(({ scripts }) => scripts.has(name)) || CHECK_SCRIPT.test(name))
      .map(([name, script]) => [`the script ${name}`, script] as const),
  ].filter(([, value]) => value !== undefined);
  return new Map(values.map(([name, value]) => [`${name} in ${path}`, JSON.stringify(value, null, 1)]));
}

/** What a build file has lost of its checks, or the new line that lets one off. Lists of files and versions are free. */
function buildChange(before: string, after: string): string | undefined {
  const spell = (text: string): Word[] =>
    substanceOf(text).filter(({ word }) => !FILE.test(word.replace(/[()\\]/g, '')) && word !== '\\');
  const [old, now] = [spell(before), spell(after)];
  const known = new Set(old.map(({ line }) => line));
  const lax = now.find(({ line }) => LETS_OFF.test(line.replace(PLAIN_NAME, '')) && !known.has(line));
  if (lax) return `now has “${lax.line.slice(0, QUOTED_LENGTH)}”`;
  const rest = now.map(({ word }) => word.replace(/[()]/g, ''));
  const lost = old.find(({ word }) => {
    const at = rest.indexOf(word.replace(/[()]/g, ''));
    return at < 0 || rest.splice(at, 1).length === 0;
  });
  return lost && `no longer has “${lost.line.slice(0, QUOTED_LENGTH)}”`;
}

interface ChangedSetting {
  name: string;
  path: string;
  how: string;
}

/**
 * The existing checks whose settings change in more than versions and lists of files.
 * `named` says what the steps run.
 */
export function changedSettings({ edits, base: { layout } }: Change, named: NamedFiles[]): ChangedSetting[] {
  const changedIn = (path: string, { before, after, twin, inSubmodule }: Edit): ChangedSetting[] => {
    if (before === undefined || inSubmodule) return [];
    const now = checksIn(path, after ?? edits.get(twin ?? '')?.after ?? '', layout, named);
    return [...checksIn(path, before, layout, named)].flatMap(([name, text]) => {
      const present = now.get(name) ?? '';
      const how =
        name === path && layout.toolRoleOf(path) === 'build'
          ? buildChange(text, present)
          : firstChange(present.match(TOLERANCE) ? text : text.replace(TOLERANCE, ''), present);
      return how ? { name, path, how } : [];
    });
  };
  return [...edits].flatMap(([path, edit]) => changedIn(path, edit));
}
