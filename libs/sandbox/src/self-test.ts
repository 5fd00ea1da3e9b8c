import { readlink } from 'node:fs/promises';
import { shellQuote } from '@countersign/local/run';
import { observe, remediesFor } from './remedies';
import type { SandboxHost } from './sandbox-host';

/** Tries the sandbox's promises on a real command. Answers what is wrong and how to mend it, or nothing when all hold. */
export async function selfTest(host: SandboxHost, privateFolder: string): Promise<string | undefined> {
  const fault = await brokenPromises(host, privateFolder).catch((error: Error) => error.message);
  return fault && `${fault.replace(/\.?$/, '.')}\n${remediesFor(observe(fault, host.bwrap))}`;
}

async function brokenPromises(host: SandboxHost, privateFolder: string): Promise<string | undefined> {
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
    return `The sandbox failed its self-test: ${faults.join('; ') || stderr.trim()}`;
  } finally {
    await sandbox.dispose();
  }
}
