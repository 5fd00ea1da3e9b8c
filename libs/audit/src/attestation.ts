import type { KeyObject } from 'node:crypto';
import { canonicalJson } from '@countersign/contracts/canonical-json';
import type { Claim } from '@countersign/contracts/claim';
import { unlessDefault } from '@countersign/contracts/default-project';
import type { QuestionInput } from '@countersign/contracts/questions';
import type { Checkpoint, Signed } from '@countersign/contracts/record';
import type { Task } from '@countersign/contracts/task';
import { unmetRule } from '@countersign/domain/floor';
import { judgedAsClaimed, requireStanding } from '@countersign/domain/vouching';
import { hashOf } from './chain';
import { openSigned, signJson, Unproven } from './dsse';

const TYPE = 'application/vnd.in-toto+json';

export interface Statement {
  _type: 'https://in-toto.io/Statement/v1';
  subject: { name: string; digest: { gitCommit?: string; gitTree?: string; sha256?: string } }[];
  predicateType: 'https://in-toto.io/attestation/test-result/v0.1';
  predicate: {
    result: 'PASSED';
    configuration: { name: string; content: string; mediaType: string }[];
    passedTests: string[];
    warnedTests: string[];
    countersign: {
      task_id: string;
      /** Absent for `default`. */
      project?: string;
      /** The git tree that was judged, which a reworded or squashed commit has too. */
      tree?: string;
      /** The commit that it was judged against, and merged onto if the subject is a tree. */
      base?: string;
      steps_digest?: string;
      rules_digest?: string;
      /** Why the verdict is on the task's own contract alone, and does not count for the repository. */
      shortfall?: string;
      /** The tasks whose changes the commit combines. */
      combines?: string[];
      claimant: string;
      verifier: string;
      approver?: string;
      disclosures: string[];
      verified_at: string;
      issued_at: string;
      checkpoint: Pick<Checkpoint, 'position' | 'hash'>;
    };
  };
}

/** Only what a verifier ran is vouched for. On a task without a repository the commit is the claimant's word. */
function subjectOf(task: Task, { commit, result, summary }: Claim): Statement['subject'][number] {
  const name = task.repository?.name;
  if (name && judgedAsClaimed(task)) return { name, digest: { gitCommit: commit } };
  if (name && result?.tree) return { name, digest: { gitTree: result.tree } };
  return { name: task.id, digest: { sha256: hashOf(summary) } };
}

/** `task` is as of the checkpoint. */
export function attest(
  task: Task,
  { position, hash }: Checkpoint,
  key: KeyObject,
  { rules, base_fault }: Pick<QuestionInput<'attest'>, 'rules' | 'base_fault'> = {},
): Signed {
  const { id, title, acceptance_criteria, repository } = task;
  requireStanding(task);
  const claim = task.claims.at(-1) as Claim & Required<Pick<Claim, 'verdict'>>;
  const steps = claim.result?.steps ?? [];
  const contract = Buffer.from(JSON.stringify({ title, acceptance_criteria, repository })).toString('base64');
  const statement: Statement = {
    _type: 'https://in-toto.io/Statement/v1',
    subject: [subjectOf(task, claim)],
    predicateType: 'https://in-toto.io/attestation/test-result/v0.1',
    predicate: {
      result: 'PASSED',
      configuration: [{ name: 'contract', content: contract, mediaType: 'application/json' }],
      passedTests: steps.filter(({ status }) => status === 'passed').map(({ name }) => name),
      warnedTests: steps.filter(({ status }) => status !== 'passed').map(({ name }) => name),
      countersign: {
        task_id: id,
        project: unlessDefault(task.project),
        tree: claim.result?.tree,
        base: claim.result?.base,
        steps_digest: hashOf(canonicalJson(task.verification_steps)),
        rules_digest: rules && hashOf(canonicalJson(rules)),
        shortfall: (rules && unmetRule(task, rules)) ?? base_fault,
        combines: task.combines,
        claimant: claim.claimant,
        verifier: claim.verdict.by,
        approver: claim.approval?.by,
        disclosures: task.disclosures.map(({ code }) => code),
        verified_at: task.status_since,
        issued_at: new Date().toISOString(),
        checkpoint: { position, hash },
      },
    },
  };
  return signJson(TYPE, statement, key);
}

export interface Expected {
  commit?: string;
  /** That of `commit`, where it is known. With it, an attestation of any commit of the same files will do. */
  tree?: string;
  repository?: string;
  task?: string;
  /** A task can regress after it was attested, which only a fresh attestation shows. */
  maxAgeSeconds?: number;
}

/** The statement in an attestation, provided that this key signed it and that it says all that is expected. */
export function openAttestation(text: string, key: KeyObject, expected: Expected): Statement {
  const statement = openSigned(TYPE, text, key) as Statement;
  const { task_id, tree, base, shortfall, issued_at } = statement.predicate.countersign;
  const [subject] = statement.subject;
  const { gitCommit: commit, gitTree: merge } = subject?.digest ?? {};
  const hasSameFiles = tree !== undefined && tree === expected.tree;
  if (merge && expected.commit && !hasSameFiles)
    throw new Unproven(
      `It is for the work as merged onto ${base}, whose tree is ${merge}. Check a commit of those files, in a clone that has it.`,
    );
  const attested = {
    commit: hasSameFiles ? expected.commit : commit,
    repository: (commit ?? merge) && subject?.name,
    task: task_id,
  };
  for (const field of ['commit', 'repository', 'task'] as const) {
    if (expected[field] === undefined || expected[field] === attested[field]) continue;
    const actual = attested[field] === undefined ? `no ${field}` : `the ${field} ${attested[field]}`;
    throw new Unproven(`It is for ${actual}, not for ${expected[field]}.`);
  }
  if (shortfall && expected.task === undefined)
    throw new Unproven(`${shortfall} To rely on that task’s contract alone, name the task.`);
  if (Date.now() - Date.parse(issued_at) > (expected.maxAgeSeconds ?? Infinity) * 1000)
    throw new Unproven(`It was issued at ${issued_at}, which is too long ago.`);
  return statement;
}
