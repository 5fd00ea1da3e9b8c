import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const PROGRAM = fileURLToPath(new URL('../../dist/countersign.js', import.meta.url));

export interface CliOptions {
  url?: string;
  token?: string;
  cwd?: string;
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  onStderr?: (text: string) => void;
}

/** Runs the built command to its end. It never finds a `countersign up` of this machine's user. */
export function cli(args: string[], { url, token, cwd, input, env, onStderr }: CliOptions = {}) {
  const settings = {
    ...process.env,
    COUNTERSIGN_URL: url,
    COUNTERSIGN_TOKEN: token,
    COUNTERSIGN_TOKEN_FILE: undefined,
    COUNTERSIGN_DATA: '/nonexistent',
    // With these, `init` would write to a contributor's own settings from a test's home.
    CLAUDE_CONFIG_DIR: undefined,
    CODEX_HOME: undefined,
    ...env,
  };
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(
      process.execPath,
      [PROGRAM, ...args],
      { cwd, env: settings, maxBuffer: 2 ** 28 },
      (error, stdout, stderr) => resolve({ code: error ? Number(error.code ?? -1) : 0, stdout, stderr }),
    );
    if (onStderr) child.stderr!.on('data', onStderr);
    child.stdin!.on('error', () => {}).end(input);
  });
}
