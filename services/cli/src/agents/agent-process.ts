// No hook hears that its agent was killed, but the next one can see that the process is gone.
import { execFile } from 'node:child_process';
import { hostname } from 'node:os';
import { promisify } from 'node:util';
import type { AgentName } from '@countersign/agents/names';

export interface AgentProcess {
  pid: number;
  /** A container may share the data folder, and numbers its processes by itself. */
  host: string;
}

/**
 * The nearest ancestor that is the agent's own command. Any other may be a shell that ends with this hook, so there is
 * none for an agent that runs inside an editor, or where `ps` is missing.
 */
export async function findAgentProcess(agent: AgentName): Promise<AgentProcess | undefined> {
  const columns = ['pid', 'ppid', 'args'].flatMap((column) => ['-o', `${column}=`]);
  const listing = await promisify(execFile)('ps', ['-A', ...columns], { maxBuffer: Infinity }).catch(() => undefined);
  const rows = [...(listing?.stdout ?? '').matchAll(/^ *(\d+) +(\d+) (.*)/gm)];
  const processes = new Map(rows.map(([, pid, parent, command = '']) => [Number(pid), { parent, command }]));
  const isAgent = RegExp(String.raw`^ *(?:\S*node (?:-\S+ )*)?(?:\S*/)?${agent}(?:\.exe)?(?: |$)`);
  for (let pid = process.ppid; pid > 1; pid = Number(processes.get(pid)?.parent))
    if (isAgent.test(processes.get(pid)?.command ?? '')) return { pid, host: hostname() };
  return undefined;
}

export function hasEnded({ pid, host }: AgentProcess): boolean {
  try {
    return host === hostname() && !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
