import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cacheFolder } from '@countersign/local/folders';
import { programs } from '@countersign/local/programs';
import { provide } from '@countersign/local/provide';
import { shellQuote } from '@countersign/local/run';
import { manualPrograms } from '../../scripts/test-programs';
import { PROGRAM } from '../support/cli';

/** A command that stays in the foreground gets "another terminal", and the script goes on once it says that it is ready. */
const PRELUDE = `
  set -euo pipefail; exec 2>&1
  declare -A running
  stay() {
    local log=$(mktemp); env "$@" \${flags:-} >"$log" 2>&1 & running[$*]+=" $!"
    until grep -qE 'Ctrl-C|"msg":"ready"|Server is ready' "$log"; do kill -0 $! || { cat "$log"; return 1; }; sleep 0.05; done
    cat "$log"
  }
  stop() { local pids=\${running[$*]}; unset "running[$*]"; kill $pids; wait $pids || true; }
  countersign() { case "$*" in up*|serve*|*--keep) stay countersign "$@";; *) command countersign "$@";; esac; }
  npm() { case "$*" in start) stay npm "$@";; *) command npm "$@";; esac; }
  nats-server() { flags="--addr 127.0.0.1 --port $NATS_PORT" stay nats-server "$@"; }
  restart() { stop "$@"; "$@"; }
  trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT
`;
const DONE = '\0';

/** A new user's environment, with `countersign` and the manual's other programs on PATH. */
export async function newUser(home: string): Promise<NodeJS.ProcessEnv> {
  const bin = join(home, 'bin');
  mkdirSync(bin);
  symlinkSync(PROGRAM, join(bin, 'countersign'));
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = lead\nemail = lead@example.test\n');
  const provided = await Promise.all([programs.nats, ...manualPrograms].map(provide));
  const PATH = [bin, dirname(process.execPath), process.env.PATH, ...provided].join(':');
  return {
    PATH,
    HOME: home,
    TMPDIR: home,
    USER: 'lead',
    COUNTERSIGN_CACHE: cacheFolder(),
    COUNTERSIGN_GAP_SECONDS: process.env.COUNTERSIGN_GAP_SECONDS,
    npm_config_update_notifier: 'false',
  };
}

/** One bash, which keeps its variables from script to script and ends at the first command that fails. */
export function openTerminal(cwd: string, env: NodeJS.ProcessEnv) {
  const file = join(mkdtempSync(join(env.TMPDIR!, 'terminal-')), 'script');
  const bash = spawn('bash', { cwd, env, stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(bash, 'exit');
  const chunks = bash.stdout.setEncoding('utf8')[Symbol.asyncIterator]();
  bash.stdin.on('error', () => {}).write(PRELUDE);

  return {
    async run(script: string): Promise<string> {
      writeFileSync(file, script);
      bash.stdin.write(`source ${shellQuote(file)} </dev/null; printf '\\0'\n`);
      let output = '';
      while (!output.endsWith(DONE)) {
        const { value, done } = await chunks.next();
        if (done) throw new Error(`A command failed in:\n${script}\nIt printed:\n${output}`);
        output += value;
      }
      return output.slice(0, -1);
    },
    async close() {
      bash.stdin.end();
      await exited;
    },
  };
}

export type Terminal = ReturnType<typeof openTerminal>;
