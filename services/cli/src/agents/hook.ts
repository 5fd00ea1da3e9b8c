import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import { text } from 'node:stream/consumers';
import {
  type HookAnswer,
  type HookEvent,
  type Moment,
  PROTOCOLS,
  readHookEvent,
  writeHookAnswer,
} from '@countersign/agents/hook-protocol';
import type { AgentName } from '@countersign/agents/names';
import { inert } from '@countersign/client/inert';
import { Ledger } from './ledger';
import { dataFolder, type DataOptions, findProject, identityOf, notSetUp, projectFolder } from './project';
import { wakeServerOf, withServer } from './project-server';

export interface HookOptions extends DataOptions {
  agent?: AgentName;
}

/** Always exits with 0: to some agents another code is an order to go on, and a fault of ours must not trap them. */
export async function hook(moment: Moment, options: HookOptions): Promise<void> {
  const event = readHookEvent(process.stdin.isTTY ? '' : await text(process.stdin));
  const answer = await answerFor(moment, event, options).catch((error: Error): HookAnswer => ({
    tell: `${moment === 'stop' ? 'UNVERIFIED. The work could not be checked' : 'Could not note where this turn starts'}: ${error.message}`,
  }));
  const tell = answer.tell && inert(`Countersign: ${answer.tell}`);
  if (tell) console.error(tell);
  console.log(writeHookAnswer({ block: answer.block, tell }, options.agent));
}

async function answerFor(moment: Moment, event: HookEvent, options: HookOptions): Promise<HookAnswer> {
  if (moment === 'end') return {};
  const found = await findProject(options, event.cwd);
  const name = options.agent ?? Object.keys(found?.project.agents ?? {})[0];
  const agent = found && identityOf(found.project, name);
  if (!found || !agent || !name) throw notSetUp(name);
  const { project, tree } = found;
  // `countersign run` makes the claims for its own work trees.
  if (tree.root.startsWith(join(dataFolder(options), 'runs') + sep)) return {};

  await wakeServerOf(project, options);
  if (options.agent && !existsSync(join(tree.root, PROTOCOLS[options.agent].file)))
    await (await import('./config-files')).restoreConfig(tree, options.agent, options);
  const ledger = await Ledger.open(projectFolder(options, tree), tree, name);
  let answer: HookAnswer = {};
  try {
    if (moment === 'start') await ledger.startTurn(event);
    else
      answer =
        withoutServer(ledger) ??
        (await (await import('./claim-turn')).claimTurn(ledger, await withServer(project, options), agent, event));
    return ledger.snapshots.withLeftOut(answer, moment, event.session);
  } finally {
    if (moment === 'stop') ledger.noteStop(event, answer.block !== undefined);
    ledger.save();
  }
}

function withoutServer({ now, state }: Ledger): HookAnswer | undefined {
  const hasOpenTask = state.task !== undefined && !state.held;
  if (now.tree === state.base.tree) return hasOpenTask ? undefined : {};
  return now.tree === state.judged?.tree ? { tell: state.judged.tell } : undefined;
}
