import { execFile } from 'node:child_process';

export interface GitOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string | Buffer;
  signal?: AbortSignal;
  maxBytes?: number;
}

export class GitError extends Error {
  override readonly name = 'GitError';

  constructor(
    readonly exitCode: number | undefined,
    readonly stderr: string,
    options: ErrorOptions,
  ) {
    super(stderr.trim() || String(options.cause), options);
  }
}

/** A clone is in a state that only its user can mend. The message says how. */
export class UnusableClone extends Error {
  override readonly name = 'UnusableClone';
}

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

/** Settings through which a repository could make git run a program, or read other objects than its ids name. */
const INERT = ['--no-replace-objects', '-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false'];

/** For reading the objects of a repository that the caller has chosen to trust, as the user's own git may. */
export const ANY_OWNER = ['-c', 'safe.directory=*'];

/** The variables that put Countersign's name on a commit. */
export const authorship = (mailbox: string): Record<string, string> => ({
  GIT_AUTHOR_NAME: 'Countersign',
  GIT_AUTHOR_EMAIL: `${mailbox}@countersign.invalid`,
  GIT_COMMITTER_NAME: 'Countersign',
  GIT_COMMITTER_EMAIL: `${mailbox}@countersign.invalid`,
});

/** The variables with which a commit's id does not depend on when it is made. */
export const TIMELESS = { GIT_AUTHOR_DATE: '@946684800 +0000', GIT_COMMITTER_DATE: '@946684800 +0000' };

/** Searching for deltas would cost more than the space that it saves. */
export const PACK = 'pack-objects --quiet --window=0 --compression=1'.split(' ');

/** Runs git with hooks off and with nothing of this process's environment or the user's configuration but `env`. */
export function gitBytes(args: string[], options: GitOptions = {}): Promise<Buffer> {
  const env = {
    PATH: process.env.PATH,
    LC_ALL: 'C',
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_TERMINAL_PROMPT: '0',
    GIT_NO_LAZY_FETCH: '1',
    GIT_ALLOW_PROTOCOL: 'file:https:http:ssh:git',
    ...options.env,
  };
  const { cwd, signal, maxBytes: maxBuffer = MAX_OUTPUT_BYTES } = options;
  return new Promise((resolve, reject) => {
    const child = execFile(
      'git',
      [...INERT, ...args],
      { cwd, env, signal, maxBuffer, encoding: 'buffer' },
      (cause, stdout, stderr) => {
        if (!cause) return resolve(stdout);
        reject(new GitError(typeof cause.code === 'number' ? cause.code : undefined, stderr.toString(), { cause }));
      },
    );
    // When git exits before it has read its input, its exit code says why.
    child.stdin?.on('error', () => {}).end(options.input);
  });
}

export const git = async (args: string[], options?: GitOptions): Promise<string> =>
  (await gitBytes(args, options)).toString().replace(/\n$/, '');

/** For a question that git answers by failing. */
export const orNothing = <T>(answer: Promise<T>): Promise<T | undefined> =>
  answer.catch((error: unknown) => {
    if (error instanceof GitError) return undefined;
    throw error;
  });
