import { type Comparison, filesThatDiffer } from '../comparison';
import type { Hold } from '../remarks';
import { subversion } from '../subversion';
import type { Version } from '../versions/version';
import { some } from '../wording';
import type { JudgedTest } from './judge-test';
import { cellIn } from './rows';

/**
 * A fix may lie in a file that could be either product or fixture, or need a change to the build. So may a bent
 * expectation, and a person must tell which. Such tests are held, where they would have been struck.
 */
export function excuseDoubt(comparison: Comparison, tests: JudgedTest[]): Hold[] {
  const { versions, runs, claimed } = comparison;
  const bent = tests.filter(({ fate, consequence }) => fate === 'bent' && consequence === 'strike');
  const doubtful = versions?.changed('doubt', 'script') ?? [];
  const others = versions?.changed('build', 'settings') ?? [];
  if (!versions || bent.length === 0 || doubtful.length + others.length === 0) return [];

  const passIn = (version: Version): JudgedTest[] => {
    const run = runs.on(version);
    return subversion(comparison, run).strike
      ? []
      : bent.filter((test) => cellIn(run, test, claimed.run).status === 'passed');
  };
  const suspects = filesThatDiffer(comparison).filter((path) => doubtful.includes(path) || others.includes(path));
  const mayBeTheFix = suspects.some((path) => doubtful.includes(path));
  const passing = passIn(versions.lenient());
  // What passes with the base's code too was turned by the build alone.
  const turned = passing.length > 0 && !mayBeTheFix ? passIn(versions.reversed()) : [];
  const excused = passing.filter((test) => !turned.includes(test));
  for (const test of excused) test.consequence = 'none';
  const ids = excused.map(({ id }) => id);
  const reason = `what failed on the base passes only with the claim's ${some(suspects)}, which may not be the product's: ${some(ids)}`;
  return excused.length > 0 ? [{ code: 'tests_changed', reason, paths: suspects, tests: ids }] : [];
}
