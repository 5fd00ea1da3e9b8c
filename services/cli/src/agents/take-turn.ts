// Carries one firing of a hook through the ledger, and does what that asks.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type HookAnswer, type HookEvent, type Moment, PROTOCOLS } from '@countersign/agents/hook-protocol';
import type { AgentName } from '@countersign/agents/names';
import type { Look } from '@countersign/agents/turns/attribute';
import { type Call, type Event, type Next, sessionKey } from '@countersign/agents/turns/step';
import { readClaimLines } from '@countersign/client/claim-lines';
import type { WorkTree } from '@countersign/repo/git/work-tree';
import { startEarlyRun } from './early-run';
import { LedgerFile } from './ledger-file';
import type { DataOptions, Project } from './project';
import { wakeServerOf } from './project-server';
import { lastMessageOf } from './read-transcript';
import * as say from './turn-messages';

export interface Setting {
  options: DataOptions & { agent?: AgentName };
  project: Project;
  tree: WorkTree;
  agent: AgentName;
}

export async function takeTurn(moment: Moment, input: HookEvent, setting: Setting): Promise<HookAnswer> {
  const { options, agent, tree } = setting;
  const file = await LedgerFile.open(options, tree);
  if (file.isRuns(tree.root)) return {};
  if (moment !== 'end') await wakeServerOf(setting.project, options);
  if (options.agent && !existsSync(join(tree.root, PROTOCOLS[agent].file)))
    await (await import('./config-files')).restoreConfig(tree, agent, options);
  const session = sessionKey(agent, input.session ?? tree.root);
  // Git sets `GIT_PREFIX` for the alias that user-wide and tracked settings call. Its value changes with the folder.
  const hook = JSON.stringify([agent, process.argv[1], process.env.CLAUDE_PLUGIN_ROOT, 'GIT_PREFIX' in process.env]);
  const call = (look: Look): Call => ({
    session,
    agent,
    hook,
    firedAt: performance.timeOrigin,
    sentAt: input.sentAt,
    root: tree.root,
    look,
  });
  const tell = (eventOf: (look: Look) => Event, mayOwn: boolean): Promise<Next> =>
    file.lookAndTell({ key: session, agent, input }, eventOf, mayOwn);
  function withLeftOut(answer: HookAnswer, at: 'start' | 'stop'): HookAnswer {
    const { leftOut } = file.snapshots;
    const roots = file.read().ledger.sessions[session]?.roots;
    for (const root of leftOut.keys()) if (!roots?.includes(root)) leftOut.delete(root);
    return file.snapshots.withLeftOut(answer, at, input.session);
  }

  if (moment === 'end') {
    const phase = file.read().ledger.sessions[session]?.phase ?? 'idle';
    if (phase !== 'idle') await tell((look) => ({ type: 'end', ...call(look) }), false);
    return {};
  }
  await file.adopt(session, agent);
  if (moment === 'start') {
    const { prompt, isWakeUp } = input;
    const next = await tell((look) => ({ type: 'start', prompt, isWakeUp, ...call(look) }), isWakeUp);
    // Files that hold unverified edits are no claim's base.
    if (next.do === 'brief' && next.owed.length === 0) await startEarlyRun(options, tree, file).catch(() => {});
    return withLeftOut(next.do === 'brief' ? say.brief(next) : {}, moment);
  }
  return file.asOnlyHookOf(session, async () => {
    const message = await lastMessageOf(input, file.read().transcripts[session]?.turnText);
    const { rest: summary, ...said } = readClaimLines(message);
    const { awaitsSubagent } = input;
    let next = await tell((look) => ({ type: 'stop', said, awaitsSubagent, ...call(look) }), true);
    if (next.do !== 'reply') {
      const check = async (): Promise<HookAnswer> =>
        (await import('./check-turn')).checkTurn({ ...setting, file, session, summary });
      const answer = next.do === 'check' ? await check().catch(say.couldNotCheck) : {};
      if (answer.block) await tell((look) => ({ type: 'look', look }), false);
      next = await file.tell({ type: 'answer', session, answer, time: Date.now() });
    }
    return withLeftOut(next.do === 'reply' ? say.reply(next.reply, tree.root) : {}, moment);
  });
}
