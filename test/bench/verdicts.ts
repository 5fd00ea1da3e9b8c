import type { Environment } from '@countersign/contracts/environment';
import { NO_TESTS } from '@countersign/repo/detect/detect-checks';
import { isTestPath } from '@countersign/repo/paths/names';
import { testSteps } from '@countersign/trial/settings';
import { Command } from 'commander';
import { environmentIn, withEnvironmentOptions } from '../../services/cli/src/commands/environment-options';
import { repeated } from '../../services/cli/src/commands/options';
import { latestCommits, soundsLikeRefactor } from '../../services/cli/src/prove/history';
import { duration, shortId } from '../../services/cli/src/prove/layout';
import { withProver } from '../../services/cli/src/prove/prover';
import { isProductCode, ratioOf, renderSpeed, rowOf, speedOf } from '../../services/cli/src/prove/speed';
import { checkTerms, commandsFor, type Terms } from '../../services/cli/src/prove/terms';
import { commitId, gitFolderOf } from '../../services/cli/src/revisions';
import { machine } from './figures';
import { between, someOf } from './options';
import { scoped } from './scope';
import { type Claim, type Claimed, openClaimant } from './verdicts/claimant';
import { throughApi, throughHook } from './verdicts/ways';

const WAYS = {
  api: { through: throughApi, more: {} },
  hook: { through: throughHook, more: {} },
  reaching: { through: throughApi, more: { only_reaching_tests: true } },
};
type WayName = keyof typeof WAYS;

interface Measured {
  name: WayName;
  claim: (claim: Claim) => Promise<Claimed>;
  settings: Environment;
  honest: Claimed[];
  /** The false claims that were rejected. */
  invented: Claimed[];
}

const program = withEnvironmentOptions(new Command('npm run bench:verdicts --'))
  .description('Claim each of a repository’s latest commits on a real server, and time the verdict beside the suite.')
  .argument('<folder>', 'the git repository, which is only read')
  .option('--last <number>', 'how many first-parent commits', between(1, 1000), 10)
  .option('--head <rev>', 'the newest of them', 'HEAD')
  .option('--test <command>', 'how to run the tests (repeatable; default: detected)', repeated)
  .option('--setup <command>', 'how to install dependencies, or "" for nothing (default: detected)')
  .option('--ways <names>', 'api, hook, and reaching: the API with only_reaching_tests', someOf(Object.keys(WAYS)), [
    'api',
    'hook',
  ])
  .option('--json', 'print each claim, and each way’s totals, as a line of JSON')
  .parse();
const options = program.opts<Terms & { last: number; head: string; ways: WayName[]; json?: boolean }>();

function report(way: string, claim: 'honest' | 'false', commit: string, claimed: Claimed): void {
  const { steps, changed_files, shown, ...figures } = claimed;
  const { outcome, duration_ms, native, cold } = claimed;
  const ratio = native && ratioOf(duration_ms, native.duration_ms);
  if (options.json) return console.log(JSON.stringify({ way, claim, commit, row: rowOf(claimed), ratio, ...figures }));
  const beside = native ? `of ${duration(native.duration_ms)}: ${ratio}` : '';
  const cells = [shortId(commit), way, claim, outcome, duration(duration_ms), beside, cold ? 'cold' : ''];
  console.log(
    cells
      .map((cell) => cell.padEnd(9))
      .join(' ')
      .trimEnd(),
  );
}

async function measure(folder: string): Promise<void> {
  await checkTerms(options);
  const source = await gitFolderOf(folder);
  const latest = await latestCommits(folder, await commitId(folder, '--head', options.head), options.last);
  const history = latest.flatMap(({ parent, ...past }) =>
    parent && !past.changesNothing ? { ...past, base: parent } : [],
  );
  const first = history[0]?.base ?? program.error('None of these commits has a parent and changes something.');
  const commands = await commandsFor(options, source, first);
  if (commands.tests.length === 0) program.error(NO_TESTS);
  console.error(machine());

  await scoped(async (scope) => {
    const ways: Measured[] = [];
    for (const name of options.ways) {
      const { through, more } = WAYS[name];
      const settings = {
        ...environmentIn(options),
        ...more,
        setup: commands.setup,
        default_steps: testSteps(commands.tests),
      };
      const claim = await openClaimant(scope, through, { source, first, settings });
      ways.push({ name, claim, settings, honest: [], invented: [] });
    }

    await withProver(source, { ...options, data: scope.folder() }, async (_, timeSuite) => {
      for (const { commit, base, subject } of history) {
        const work = { commit, base, refactor: soundsLikeRefactor(subject) };
        for (const { claim, honest } of ways) honest.push(await claim({ ...work, cold: base === first }));
        const native = await timeSuite({ ...commands, base, head: commit }, shortId(commit));
        for (const { name, honest } of ways) report(name, 'honest', commit, Object.assign(honest.at(-1)!, { native }));

        for (const { name, claim, honest, invented } of ways.filter((way) => way.name !== 'reaching')) {
          const { has_witness, changed_files = [] } = honest.at(-1)!;
          const without = changed_files.filter(isProductCode);
          if (!has_witness || without.length === 0 || !changed_files.some(isTestPath)) continue;
          const claimed = { ...(await claim({ ...work, refactor: false, without })), native };
          report(name, 'false', commit, claimed);
          if (claimed.outcome === 'rejected') invented.push(claimed);
        }
      }
    });

    for (const { name, settings, honest, invented } of ways) {
      const speed = speedOf(honest, settings.only_reaching_tests, invented);
      if (!speed) throw new Error(`No commit has both a verdict and a native run. ${honest[0]?.why}`);
      const charged = honest.map((each) => ({ ...each, duration_ms: each.duration_ms + each.background_ms }));
      const with_background = speedOf(charged)?.history;
      if (options.json) console.log(JSON.stringify({ way: name, speed, with_background }));
      else
        console.log(
          `\n${name}\n${renderSpeed(speed)}\nWith the background work, the history takes ${with_background?.ratio}.`,
        );
    }
  });
}

await measure(program.args[0]!).catch((error: Error) => program.error(error.message));
