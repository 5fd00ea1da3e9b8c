import { readlink } from 'node:fs/promises';
import { shellQuote } from '@countersign/local/run';
import type { SandboxHost } from './sandbox-host';

const ADVICE =
  'Install bubblewrap or name it in COUNTERSIGN_BWRAP, and allow this user to create user namespaces ' +
  '(see docs/verifiers.md).';

/** Tries the sandbox's promises on a real command. Answers what is wrong, or nothing when all hold. */
export async function selfTest(host: SandboxHost, privateFolder: string): Promise<string | undefined> {
  const sandbox = host.open();
  try {
    const [pid, net] = await Promise.all([readlink('/proc/self/ns/pid'), readlink('/proc/self/ns/net')]);
    const promises = {
      'it runs as root': '[ "$EUID" != 0 ]',
      'it keeps capabilities': '[[ $(</proc/self/status) =~ CapEff:.0{16} ]]',
      "it shares the worker's processes": `[ "$(readlink /proc/self/ns/pid)" != '${pid}' ]`,
      "it shares the worker's network": `[ "$(readlink /proc/self/ns/net)" != '${net}' ]`,
      'it sees the data folder': `[ ! -e ${shellQuote(privateFolder)} ]`,
      'it can write to /usr': '[ ! -w /usr ]',
      'it cannot write to its own folders': ': > file && : > ~/file && : > /tmp/file',
    };
    const checks = Object.entries(promises).map(([fault, test]) => `{ ${test}; } || echo ${shellQuote(fault)}`);
    const { stdout, stderr } = await sandbox.run({ command: [...checks, 'echo ok'].join('\n'), timeoutSeconds: 60 });
    if (stdout === 'ok\n') return undefined;
    const faults = stdout.split('\n').filter((line) => line in promises);
    return `The sandbox failed its self-test: ${faults.join('; ') || stderr.trim()}. ${ADVICE}`;
  } catch (error) {
    return `${(error as Error).message}. ${ADVICE}`;
  } finally {
    await sandbox.dispose();
  }
}
