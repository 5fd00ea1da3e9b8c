import { match } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { startCountersign } from '../../countersign';
import { milliseconds, show } from '../../figures';
import { healthTask } from '../../load';
import { command } from '../command';
import { type Measure, medianOf } from '../measure';
import { sourceFiles } from '../repository';

const RUNS = 11;

const time = (work: () => unknown) => medianOf(RUNS, () => milliseconds(work));

export const cliCalls: Measure = async function* ({ scope }) {
  const { local, assigner } = await startCountersign(scope);
  const target = { url: local.connection.url, token: local.connection.admin_token };
  const bare = await time(() => execFileSync(process.execPath, ['--eval', '']));
  const goal = { unit: 'ms', atMost: 150, note: `Node alone takes ${show(bare)} ms` };

  const { id } = await assigner.call('create_task', healthTask('http://127.0.0.1:1/never-claimed'));
  yield { what: 'countersign show', value: await time(() => command(['show', id], target)), ...goal };

  const { url: cwd } = await makeRepository(scope.folder(), sourceFiles(100));
  const inRepository = {
    cwd,
    env: { COUNTERSIGN_DATA: local.data },
    input: JSON.stringify({ cwd, session_id: 'bench' }),
  };
  await command(
    ['init', '--agent', 'claude', '--person', 'owner', '--test', 'node --test', '--setup', '', '--no-try'],
    inRepository,
  );
  for (const [moment, answer] of Object.entries({ start: /^{"hookSpecificOutput"|^{}$/, stop: /^{}$/ })) {
    const value = await time(async () => match((await command(['hook', moment], inRepository)).trim(), answer));
    yield { what: `hook ${moment} with nothing to do, 100 files`, value, ...goal };
  }
};
