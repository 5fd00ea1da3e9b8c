import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import {
  type HookAnswer,
  type HookEvent,
  type Moment,
  PROTOCOLS,
  readHookEvent,
  writeHookAnswer,
} from '@countersign/agents/hook-protocol';
import { type AgentName, isAgent } from '@countersign/agents/names';
import { inert } from '@countersign/client/inert';
import { findWorkTree } from '@countersign/repo/git/work-tree';
import { type DataOptions, findProject, notSetUp } from './project';

export interface HookOptions extends DataOptions {
  agent?: AgentName;
}

/** Always exits with 0: to some agents another code is an order to go on, and a fault of ours must not trap them. */
export async function hook(moment: Moment, options: HookOptions): Promise<void> {
  const input = readHookEvent(process.stdin.isTTY ? '' : await text(process.stdin), options.agent);
  const answer = await answerFor(input.isCutShort ? 'end' : moment, input, options).catch(
    ({ message }: Error): HookAnswer => {
      // The same fault would send the agent back with the same message for ever.
      if (options.agent && PROTOCOLS[options.agent].relays && input.wasSentBack) return {};
      const what =
        moment === 'stop' ? 'UNVERIFIED. The work could not be checked' : `Could not note where this turn ${moment}s`;
      return { tell: `${what}: ${message}` };
    },
  );
  const tell = answer.tell && inert(`Countersign: ${answer.tell}`);
  if (tell) console.error(tell);
  console.log(writeHookAnswer({ ...answer, tell }, options.agent));
}

async function answerFor(moment: Moment, input: HookEvent, options: HookOptions): Promise<HookAnswer> {
  if (input.isMidTurn) return {};
  const found = await findProject(options, input.cwd);
  const agent = options.agent ?? Object.keys(found?.project.agents ?? {}).find(isAgent);
  if (found && agent && found.project.agents[agent])
    return (await import('./take-turn')).takeTurn(moment, input, { ...found, options, agent });
  if (await isExpected(options.agent, input)) throw notSetUp(options.agent);
  return {};
}

/** A hook that is installed for all of a user's repositories has nothing to say in one that did not ask for it. */
async function isExpected(agent: AgentName | undefined, { cwd }: HookEvent): Promise<boolean> {
  if (!agent) return process.stdin.isTTY === true;
  const tree = await findWorkTree(cwd ?? process.cwd());
  const file = tree && join(tree.root, PROTOCOLS[agent].file);
  return file !== undefined && existsSync(file) && readFileSync(file, 'utf8').includes(` hook stop --agent ${agent}`);
}
