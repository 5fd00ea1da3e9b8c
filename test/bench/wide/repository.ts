import { equal } from 'node:assert/strict';
import type { Step } from '@countersign/contracts/step';
import { type Files, makeRepository } from '@countersign/verifier/testing/repository';
import type { Countersign } from '../countersign';
import type { Scope } from '../scope';

/** Modules of about 2 KB, fifty to a folder. */
export const sourceFiles = (count: number): Files =>
  Object.fromEntries(
    Array.from({ length: count }, (_, file) => [
      `src/part-${Math.floor(file / 50)}/rates-${file}.js`,
      Array.from({ length: 40 }, (_, line) => `export const rate${line} = (amount) => amount * ${file + line};\n`).join(
        '',
      ),
    ]),
  );

/** Registers a repository whose `state.txt` says "broken", and prepares claims that mend it, each by a commit of its own. */
export async function mendableRepository(
  scope: Scope,
  { admin, assigner, worker }: Countersign,
  files: Files,
  step: Step,
) {
  const repository = await makeRepository(scope.folder(), { ...files, 'state.txt': 'broken\n' });
  await admin.call('register_repository', { name: 'shop', url: repository.url, source: ['state.txt'] });
  let commits = 0;

  /** Answers the claim, still to be made, so that its commit and its task stay out of the measured time. */
  async function prepareClaim() {
    const commit = await repository.commit({ 'state.txt': `mended ${++commits}\n` });
    const { id } = await assigner.call('create_task', {
      title: 'Mend the shop',
      acceptance_criteria: ['It is mended'],
      assignee: 'builder',
      repository: { name: 'shop', base: repository.base },
      verification_steps: [step],
    });
    return async () => {
      const task = await worker.call('claim_done', { task_id: id, summary: 'Mended the shop.', commit, wait: 600 });
      equal(task.status, 'verified', JSON.stringify(task.claims[0]).slice(0, 2000));
      return task;
    };
  }

  return {
    url: repository.url,
    async prepareClaims(count: number) {
      const claims = [];
      while (claims.length < count) claims.push(await prepareClaim());
      return claims;
    },
  };
}
