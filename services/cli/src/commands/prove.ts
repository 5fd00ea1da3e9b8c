import { defaultDataFolder } from '@countersign/local/folders';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ProveOptions } from '../prove/prove';
import type { ReplayOptions } from '../prove/replay';
import { withEnvironmentOptions } from './environment-options';
import { command, dataOption, repeated } from './options';
import { withWrongTests } from './wrong-test-options';

const KINDS = 'fix, feature, refactor, tests, docs, chore or any';

const PROVE_EXIT_CODES = `
Exits with 0 when the change is verified, 1 when it is rejected, 2 when it could not be judged,
and 3 when it is held for an approval.`;

function count(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number, 1 or more.');
}

const withTerms = (judging: Command): Command =>
  withEnvironmentOptions(judging)
    .option('--test <command>', 'how to run the tests (repeatable; default: detected)', repeated)
    .option('--setup <command>', 'how to install dependencies, or "" for nothing (default: detected)')
    .option('--coverage <file>', 'an LCOV or Cobertura file that the tests write')
    .option('--known-failure <test>', 'a test that may go on failing (repeatable)', repeated)
    .option('--source <glob>', 'paths that are the product, whatever reads them (repeatable)', repeated)
    .option('--protect <glob>', 'paths that the tests take from the base (repeatable)', repeated)
    .addOption(dataOption().default(defaultDataFolder()));

export function addProveCommands(program: Command): void {
  const proving = command(program, 'prove', 'judge a committed change as a verifier would, and record nothing')
    .option('--repo <dir>', 'the git repository', '.')
    .option('--base <rev>', 'where the work started, such as main (default: the parent of --head)')
    .option('--head <rev>', 'the last commit of the work', 'HEAD')
    .option('--kind <kind>', `${KINDS} (default: judged as a fix)`)
    .addOption(
      new Option('--refactor', 'say, as its maker, that it changes no behaviour (--kind is then any)').implies({
        kind: 'any',
      }),
    )
    .option('--sarif <file>', 'also write the evidence by line there, as SARIF 2.1.0')
    .option('--junit <file>', 'also write the verdict, steps and failing tests there, as JUnit XML')
    .addOption(
      new Option('--github', 'in GitHub Actions: fetch and judge the event’s pull request, and annotate it')
        .conflicts(['repo', 'base', 'head', 'refactor', 'wrongTest', 'json'])
        .implies({ kind: 'any' }),
    );
  withTerms(withWrongTests(proving))
    .addHelpText('after', PROVE_EXIT_CODES)
    .action(async (options: ProveOptions & { github?: boolean }) =>
      options.github
        ? (await import('../github/prove-pull-request')).provePullRequest(options)
        : (await import('../prove/prove')).prove(options),
    );

  const replaying = command(program, 'replay', 'prove each of the latest commits on its parent, and total the outcomes')
    .option('--repo <dir>', 'the git repository', '.')
    .option('--last <number>', 'how many first-parent commits', count, 10)
    .option('--head <rev>', 'the newest of them', 'HEAD')
    .option('--kind <kind>', KINDS, 'any')
    .option('--no-native', 'do not time each commit’s suite by itself, which takes about as long again');
  withTerms(replaying)
    .addHelpText('after', '\nExits with 0 whatever the outcomes are, and with 2 when no commit could be judged.')
    .action(async (options: ReplayOptions) => (await import('../prove/replay')).replay(options));
}
