import { existsSync, lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import type { HookAnswer } from '@countersign/agents/hook-protocol';
import { UnusableClone } from '@countersign/repo/git/git';
import { usersGit } from '@countersign/repo/git/work-tree';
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

/** The untracked files of one work tree that are neither stored nor sent, and what the person is told of them. */
export class LeftOut {
  readonly files: File[] = [];

  constructor(private readonly top: string) {}

  /** Picks among files that HEAD lacks, in the work tree or a repository inside it. One that git was told to add is taken. */
  async choose(root: string, untracked: string[]): Promise<string[]> {
    const found = untracked.flatMap((path) => measure(root, path) ?? []);
    const added = found.some(({ why }) => why) ? (await usersGit(['ls-files', '-z'], root)).split('\0') : [];
    const left = found.filter(({ path, why }) => why && !added.includes(path));
    const taken = found.filter((file) => !left.includes(file));
    if (taken.reduce((sum, { bytes }) => sum + bytes, 0) > TOTAL_BYTES) {
      throw new UnusableClone(
        `The untracked files are more than ${inMiB(TOTAL_BYTES)}. ${largestOf(taken)} Have git ignore what is no part of the work.`,
      );
    }
    for (const { path, why, stamp } of left)
      this.files.push({ path: relative(this.top, join(root, path)).replaceAll(sep, '/'), why, stamp });
    return left.map(({ path }) => path);
  }

  describe(): string | undefined {
    if (this.files.length === 0) return undefined;
    const named = this.files.slice(0, NAMED).map(({ path, why }) => `${path} (${why})`);
    const more = this.files.length > NAMED ? ` and ${this.files.length - NAMED} more` : '';
    return `Left out, and so unchecked: ${named.join(', ')}${more}. Ignore such a file, or \`git add\` it to have it sent.`;
  }

  /** Adds them to any answer about the work, and to a silence if one has changed since `record` was last written. */
  mention(answer: HookAnswer, moment: 'start' | 'stop', record: string): HookAnswer {
    const sentence = this.describe();
    if (!sentence) return answer;
    const stamps = JSON.stringify(this.files);
    const before = existsSync(record) ? readFileSync(record, 'utf8') : undefined;
    if (moment === 'stop' || before === undefined) writeFileSync(record, stamps);
    if (moment === 'start') return answer;
    if (answer.block) return { ...answer, block: `${answer.block}\n${sentence}` };
    if (answer.tell) return { ...answer, tell: `${answer.tell} ${sentence}` };
    return before === stamps ? answer : { ...answer, tell: sentence };
  }
}
