import type { KeyObject } from 'node:crypto';
import { Problem } from '@countersign/contracts/problem';
import type { Checkpoint, Signed } from '@countersign/contracts/record';
import type { Task } from '@countersign/contracts/task';
import { hashOf } from './chain';
import { openSigned, signJson, Unproven } from './dsse';

const TYPE = 'application/vnd.in-toto+json';

export interface Statement {
  _type: 'https://in-toto.io/Statement/v1';
  subject: { name: string; digest: { gitCommit?: string; sha256?: string } }[];
  predicateType: 'https://in-toto.io/attestation/test-result/v0.1';
  predicate: {
    result: 'PASSED';
    configuration: { name: string; content: string; mediaType: string }[];
    passedTests: string[];
    warnedTests: string[];
    countersign: {
      task_id: string;
      /** The git tree that was judged, which a reworded or squashed commit has too. */
      tree?: string;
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

const refuse = (detail: string): never => {
  throw new Problem('E_INVALID_STATE', `${detail} Only verified work is attested.`);
};

/** `task` is as of the checkpoint. */
export function attest(task: Task, { position, hash }: Checkpoint, key: KeyObject): Signed {
  const { id, title, acceptance_criteria, repository } = task;
  const claim = task.claims.at(-1);
  if (task.status !== 'verified' || !claim?.verdict) return refuse(`${id} is ${task.status}.`);
  if (task.regression) return refuse(`${id} was verified, and has regressed since.`);
  // A commit is vouched for only if a verifier fetched it. On a task without a repository it is the claimant's word.
  const subject =
    repository && claim.commit && claim.result
      ? { name: repository.name, digest: { gitCommit: claim.commit } }
      : { name: id, digest: { sha256: hashOf(claim.summary) } };
  const steps = claim.result?.steps ?? [];
  const contract = Buffer.from(JSON.stringify({ title, acceptance_criteria, repository })).toString('base64');
  const statement: Statement = {
    _type: 'https://in-toto.io/Statement/v1',
    subject: [subject],
    predicateType: 'https://in-toto.io/attestation/test-result/v0.1',
    predicate: {
      result: 'PASSED',
      configuration: [{ name: 'contract', content: contract, mediaType: 'application/json' }],
      passedTests: steps.filter(({ status }) => status === 'passed').map(({ name }) => name),
      warnedTests: steps.filter(({ status }) => status !== 'passed').map(({ name }) => name),
      countersign: {
        task_id: id,
        tree: claim.result?.tree,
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
  const { task_id, tree, issued_at } = statement.predicate.countersign;
  const [subject] = statement.subject;
  const commit = subject?.digest.gitCommit;
  const hasSameFiles = tree !== undefined && tree === expected.tree;
  const attested = {
    commit: hasSameFiles ? expected.commit : commit,
    repository: commit && subject?.name,
    task: task_id,
  };
  for (const field of ['commit', 'repository', 'task'] as const) {
    if (expected[field] === undefined || expected[field] === attested[field]) continue;
    const actual = attested[field] === undefined ? `no ${field}` : `the ${field} ${attested[field]}`;
    throw new Unproven(`It is for ${actual}, not for ${expected[field]}.`);
  }
  if (Date.now() - Date.parse(issued_at) > (expected.maxAgeSeconds ?? Infinity) * 1000)
    throw new Unproven(`It was issued at ${issued_at}, which is too long ago.`);
  return statement;
}
