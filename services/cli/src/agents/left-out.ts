import { hash } from 'node:crypto';
import { existsSync, lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import type { HookAnswer } from '@countersign/agents/hook-protocol';
import { jsonOf } from '@countersign/agents/presets';
import { UnusableClone } from '@countersign/repo/git/git';
import type { Untracked } from '@countersign/repo/git/snapshot';
import { isTestPath } from '@countersign/repo/paths/names';
import { inMiB, largestOf, MiB } from './file-sizes';

const FILE_BYTES = 20 * MiB;
/** Past this, storing the files would take long, only for their bundle to be refused. */
const TOTAL_BYTES = 250 * MiB;
const NAMED = 5;

/** The names of files that hold one machine's credentials, and what must be in those that often hold none. */
const CREDENTIALS: [name: RegExp, content?: RegExp][] = [
  [/^\.env(?!.*\.(?:example|sample|template|dist|defaults|schema|test|testing|ci)$)(?:\..+)?$/],
  [/^(?:\.envrc|[._]netrc|\.pgpass|\.pypirc|\.git-credentials|id_(?:rsa|dsa|ecdsa|ed25519)|.+\.(?:p12|pfx))$/],
  [/^\.npmrc$/, /(?:_auth|_authToken|_password)\s*=\s*[^\s$]/],
  [/\.(?:pem|key)$|(?:credentials|service.?account).*\.json$/, /PRIVATE KEY-----/],
];

interface File {
  path: string;
  why: string;
  /** It differs once the file has changed. */
  stamp: string;
}

const FOLDER = 'dependencies or a cache';

/** A test's made-up credentials are part of the work. */
const holdsCredentials = (root: string, path: string): boolean =>
  CREDENTIALS.some(
    ([name, content]) =>
      name.test(basename(path).toLowerCase()) &&
      !isTestPath(path) &&
      (content?.test(readFileSync(join(root, path), 'latin1')) ?? true),
  );

/** `why` is empty for a file that there is no reason to leave out. */
function measure(root: string, path: string): (File & { bytes: number }) | undefined {
  const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  const { size: bytes, mtimeMs } = stats;
  const why = bytes > FILE_BYTES ? inMiB(bytes) : holdsCredentials(root, path) ? 'credentials' : '';
  return { path, bytes, why, stamp: `${bytes} ${mtimeMs}` };
}

function stampOf(root: string, paths: string[]): string {
  const stats = paths.flatMap((path) => lstatSync(join(root, path), { throwIfNoEntry: false }) ?? []);
  return hash('sha256', stats.map(({ size, mtimeMs }) => `${size} ${mtimeMs}`).join());
}

function describe(files: File[]): string | undefined {
  if (files.length === 0) return undefined;
  const named = files.slice(0, NAMED).map(({ path, why }) => `${path} (${why})`);
  const more = files.length > NAMED ? ` and ${files.length - NAMED} more` : '';
  return `Left out, and so unchecked: ${named.join(', ')}${more}. Ignore such a file, or \`git add\` it to have it sent.`;
}

/** The untracked files of one work tree that are neither stored nor sent, and what the person is told of them. */
export class LeftOut {
  readonly files: File[] = [];
  private readonly folders: File[] = [];

  constructor(private readonly top: string) {}

  /** Picks among the files of the work tree, or of a repository inside it. */
  choose(root: string, { files, folders }: Untracked): string[] {
    const found = files.flatMap((path) => measure(root, path) ?? []);
    const left = found.filter(({ why }) => why);
    const taken = found.filter(({ why }) => !why);
    if (taken.reduce((sum, { bytes }) => sum + bytes, 0) > TOTAL_BYTES) {
      throw new UnusableClone(
        `The untracked files are more than ${inMiB(TOTAL_BYTES)}. ${largestOf(taken)} Have git ignore what is no part of the work.`,
      );
    }
    const fromTop = (path: string): string => relative(this.top, join(root, path)).replaceAll(sep, '/');
    for (const { path, why, stamp } of left) this.files.push({ path: fromTop(path), why, stamp });
    for (const [path, inside] of folders)
      this.folders.push({ path: `${fromTop(path)}/`, why: FOLDER, stamp: stampOf(root, inside) });
    return left.map(({ path }) => path);
  }

  describe(): string | undefined {
    return describe(this.files);
  }

  /**
   * Adds the files to any answer about the work. A folder is added, and a silence broken, only for what has changed
   * since `record` was last written.
   */
  mention(answer: HookAnswer, moment: 'start' | 'stop', record: string): HookAnswer {
    const all = [...this.files, ...this.folders];
    // A second hook for the same moment may be writing it.
    const before = (existsSync(record) ? jsonOf(readFileSync(record, 'utf8')) : undefined) as File[] | undefined;
    if (moment === 'stop' || !before) writeFileSync(record, JSON.stringify(all));
    if (moment === 'start') return answer;
    const isChanged = ({ path, stamp }: File): boolean =>
      !before?.some((was) => was.path === path && was.stamp === stamp);
    const isDeleted = ({ path }: File): boolean => !existsSync(join(this.top, path));
    const others = [
      ...this.folders.filter(isChanged),
      ...(before ?? []).filter(isDeleted).map((file) => ({ ...file, why: 'deleted' })),
    ];
    const sentence = describe([...this.files, ...others]);
    if (!sentence) return answer;
    if (answer.block) return { ...answer, block: `${answer.block}\n${sentence}` };
    if (answer.tell) return { ...answer, tell: `${answer.tell} ${sentence}` };
    return others.length > 0 || this.files.some(isChanged) ? { ...answer, tell: sentence } : answer;
  }
}
