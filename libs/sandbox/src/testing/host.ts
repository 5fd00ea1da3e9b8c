import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findBubblewrap } from '@countersign/local/programs';
import { removeTree } from '../disk/folders';
import type { SandboxCommand } from '../sandbox';
import { SandboxHost } from '../sandbox-host';
import { DEFAULT_LIMITS, type SandboxSettings } from '../settings';

export const tempFolder = () => mkdtempSync(join(tmpdir(), 'countersign-sandbox-'));

/** A host of real sandboxes over a temp folder. Call `close` after the tests. */
export async function testHost(settings: Partial<SandboxSettings> = {}, scratch = tempFolder()) {
  const defaults = { environment: process.env, toolchains: [], hidden: [], limits: DEFAULT_LIMITS };
  const host = new SandboxHost({ bwrap: await findBubblewrap(), ...defaults, ...settings }, scratch);
  return {
    host,
    scratch,
    /** Runs one command in a sandbox of its own. */
    run(command: string, more: Partial<SandboxCommand> = {}) {
      const sandbox = host.open();
      return sandbox.run({ command, timeoutSeconds: 30, ...more }).finally(sandbox.dispose);
    },
    close() {
      host.close();
      return removeTree(scratch);
    },
  };
}

export type TestHost = Awaited<ReturnType<typeof testHost>>;
