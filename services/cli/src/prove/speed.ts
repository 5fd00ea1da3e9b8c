import type { RunResult } from '@countersign/contracts/run';
import { isCode, isProse, isTestPath, toolRoleOf } from '@countersign/repo/paths/names';
import type { NativeRun } from '@countersign/verifier/runs/native-suite';
import { table } from '../output';
import { duration } from './layout';
import type { Proof } from './proof';
import { median, sum } from './statistics';

/** A verdict's time beside that of the suite. */
export interface Timed extends Pick<Proof, 'outcome' | 'duration_ms' | 'changed_files' | 'steps' | 'shown'> {
  native?: NativeRun;
  /** Nothing was known of its base, so its time includes the base's run, and the set-up unless that was kept. */
  cold?: boolean;
}

interface Share {
  commits: number;
  verdict_ms: number;
  native_ms: number;
  ratio: number;
}

/** Verdicts as a share of one native run. A row that no commit belongs to is absent. */
export interface Speed {
  /** These three have medians, and leave out the cold commit. */
  code_changes?: Share;
  rejections?: Share;
  unread_changes?: Share;
  /** These two have sums. */
  history?: Share;
  warm_history?: Share;
  only_reaching_tests: boolean;
  /** The median native run takes 10 s or more. On a shorter one, a verdict's fixed costs decide the ratios. */
  long_suite: boolean;
}

type Measured = Timed & { native: NativeRun };

const LONG_SUITE_MS = 10_000;

export const isProductCode = (path: string): boolean => isCode(path) && !isTestPath(path) && !toolRoleOf(path);

const ranNothing = ({ steps }: Pick<RunResult, 'steps'>): boolean => steps.every(({ duration_ms }) => !duration_ms);

/** A change to documents counts as unread even where the suite was run for it, or a miss would leave the row. */
export function rowOf(timed: Timed): 'code_changes' | 'rejections' | 'unread_changes' | undefined {
  const { outcome, changed_files = [], shown } = timed;
  if (outcome === 'rejected') return 'rejections';
  if (ranNothing(timed) || changed_files.every((path) => isProse(path) || toolRoleOf(path) === 'ci'))
    return 'unread_changes';
  // Comments and version numbers are in files of code too, and cost less to judge.
  const isSlight = shown?.kind === 'docs' || shown?.kind === 'chore';
  return changed_files.some(isProductCode) && !isSlight ? 'code_changes' : undefined;
}

export const ratioOf = (verdictMs: number, nativeMs: number): number =>
  Number((verdictMs / Math.max(nativeMs, 1)).toFixed(2));

function shareOf(commits: Measured[], by: 'median' | 'sum'): Share | undefined {
  if (commits.length === 0) return undefined;
  const combine = by === 'sum' ? sum : median;
  const verdict_ms = Math.round(combine(commits.map(({ duration_ms }) => duration_ms)));
  const native_ms = Math.round(combine(commits.map(({ native }) => native.duration_ms)));
  const ratios = commits.map(({ duration_ms, native }) => ratioOf(duration_ms, native.duration_ms));
  const ratio = by === 'sum' ? ratioOf(verdict_ms, native_ms) : ratioOf(median(ratios), 1);
  return { commits: commits.length, verdict_ms, native_ms, ratio };
}

/** An inconclusive run is no verdict, however quick. `invented` claims are in the rows, and not in the history. */
export function speedOf(history: Timed[], only_reaching_tests = false, invented: Timed[] = []): Speed | undefined {
  const isMeasured = (each: Timed): each is Measured => each.native !== undefined && each.outcome !== 'inconclusive';
  const all = history.filter(isMeasured);
  if (all.length === 0) return undefined;
  const warm = all.filter(({ cold }) => !cold);
  const claims = [...warm, ...invented.filter(isMeasured)];
  const row = (name: keyof Speed): Share | undefined =>
    shareOf(
      claims.filter((each) => rowOf(each) === name),
      'median',
    );
  return {
    code_changes: row('code_changes'),
    rejections: row('rejections'),
    unread_changes: row('unread_changes'),
    history: shareOf(all, 'sum'),
    warm_history: shareOf(warm, 'sum'),
    only_reaching_tests,
    long_suite: median(all.map(({ native }) => native.duration_ms)) >= LONG_SUITE_MS,
  };
}

const TITLES = {
  code_changes: 'Changes to code, at the median',
  rejections: 'Rejections, at the median',
  unread_changes: 'Changes that no test reads, at the median',
  history: 'The whole history',
  warm_history: 'The same without its cold first commit',
} as const;

export function renderSpeed(speed: Speed): string {
  const rows = Object.entries(TITLES).flatMap(([name, title]) => {
    const share = speed[name as keyof typeof TITLES];
    return share
      ? [[title, share.commits, duration(share.verdict_ms), duration(share.native_ms), share.ratio.toFixed(2)]]
      : [];
  });
  return [
    table(['AGAINST THE SUITE', 'COMMITS', 'TIME', 'NATIVE', 'RATIO'], rows, ''),
    ...(speed.only_reaching_tests ? ['Only the tests that reach each change were run for its verdict.'] : []),
    ...(speed.long_suite ? [] : ['The suite takes under 10 s, so the fixed costs of a verdict weigh heavily.']),
  ].join('\n');
}
