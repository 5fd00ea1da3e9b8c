import type { Client } from '@countersign/client/client';
import { describeSendBack, isSentBack } from '@countersign/client/send-back';
import type { WrongTests } from '@countersign/contracts/kind';
import type { Input } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { gateSettingsOf } from '@countersign/domain/dispatch';
import { needsCommit } from '@countersign/domain/steps';
import { AS_OPTIONS, claimedCriteria, type CriteriaOptions } from './commands/criteria-options';
import { requireReasons } from './commands/wrong-test-options';
import { awaitVerdict } from './await-verdict';
import { withClient } from './connection';
import { REFUSED, STILL_OPEN, UsageError } from './errors';
import { explainOutcome } from './explain-outcome';
import { type OutputOptions, print } from './output';
import { readText } from './read-text';
import { cleanHead, commitId, findCommit } from './working-tree';

export interface ClaimOptions extends OutputOptions, CriteriaOptions {
  summary: string;
  commit?: string;
  kind?: Input<'claim_done'>['kind'];
  wrongTest?: WrongTests;
  evidence?: string[];
  wait?: number;
}

export function claim(task_id: string, options: ClaimOptions): Promise<void> {
  const { summary, kind, wrongTest: wrong_tests } = options;
  requireReasons(wrong_tests);
  const criteria = claimedCriteria(options);
  return withClient(async (client) => {
    const [task, evidence] = await Promise.all([
      client.call('get_task', { task_id }),
      Promise.all((options.evidence ?? []).map(readEvidence)),
    ]);
    const commit = await commitFor(task, options.commit);
    if (commit) await scanFirst(client, task, commit);
    const claimed = await client.call('claim_done', {
      task_id,
      summary,
      commit,
      kind,
      wrong_tests,
      criteria,
      evidence,
    });
    const judged = await awaitVerdict(client, claimed, options.wait);
    const outcome = await explainOutcome(client, judged);
    const advice = isSentBack(judged) ? `\n${describeSendBack(judged, 'commit, and claim again', AS_OPTIONS)}` : '';
    print(options, judged, () => outcome + advice);
    const { status } = judged.claims[claimed.claims.length - 1] ?? {};
    if (status !== 'verified')
      process.exitCode = status === 'open' || status === 'awaiting_approval' ? STILL_OPEN : REFUSED;
  });
}

async function readEvidence(option: string): Promise<{ kind: string; text: string }> {
  const [, kind, file] = /^([^=]+)=(.+)$/s.exec(option) ?? [];
  if (!kind || !file) throw new UsageError(`Write --evidence as KIND=FILE, such as test=${option}.`);
  return { kind, text: await readText(file) };
}

async function commitFor(task: Task, revision: string | undefined): Promise<string | undefined> {
  if (revision !== undefined) return commitId(revision, process.cwd());
  return needsCommit(task) ? cleanHead(process.cwd()) : undefined;
}

/** The verifier would find the same in the real diff, and there it costs a strike. */
async function scanFirst(client: Client, task: Task, commit: string): Promise<void> {
  const repo = process.cwd();
  const { base: pinned, follow: branch } = task.repository ?? {};
  const start = branch === undefined ? pinned : ((await findCommit(`origin/${branch}`, repo)) ?? branch);
  const found = start && (await findCommit(start, repo));
  if (!found || !(await findCommit(commit, repo))) return;
  const range = task.builds_on
    ? await (await import('./stack-in-clone')).ownChange(repo, task, found, commit)
    : { base: found, head: commit };
  if (!range) return;
  const [{ scanRepository }, policy] = await Promise.all([
    import('./scan-repository'),
    client.call('get_policy', { project: task.project }),
  ]);
  const { awaitsRun } = await import('@countersign/gates/policy');
  const settings = gateSettingsOf({ policy }, task);
  const findings = (await scanRepository({ repo, ...range }, settings)).filter((each) => !awaitsRun(each, settings));
  if (!findings.some(({ blocking }) => blocking)) return;
  throw new Problem(
    'E_GATE_REFUSED',
    'Nothing was claimed, so this cost no strike. Fix each finding, commit, and claim again.',
    { findings },
  );
}
