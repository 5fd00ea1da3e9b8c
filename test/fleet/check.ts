// Holds what Countersign said against what the fleet knows. It uses none of Countersign's code, and none of its runs.
import type { Answer, ClaimMade, Ledger, Queued } from './ledger';

export type Guarantee =
  | 'no honest claim struck'
  | 'no false claim verified'
  | 'no unverified commit marked verified'
  | 'no broken commit passes the queue'
  | 'verified work counts'
  | 'landings are recorded'
  | 'nobody is asked for nothing'
  | 'no surprise';

export interface Violation {
  of: Guarantee;
  detail: string;
}

const when = (isBroken: boolean, of: Guarantee, detail: string): Violation[] => (isBroken ? [{ of, detail }] : []);

export const failing = (results: Record<string, boolean> = {}) => Object.keys(results).filter((test) => !results[test]);

/** The tests that do not pass on a commit, of those that passed on its base and those that show its tasks' work. */
function shortfall({ suites, claims }: Ledger, commit: string, base: string, tasks: string[]): string[] {
  const [before = {}, after = {}] = [suites[base], suites[commit]];
  const shown = claims.filter(({ task, lie }) => tasks.includes(task) && !lie).map(({ test }) => test);
  const owed = [...Object.keys({ ...before, ...after }).filter((test) => before[test] !== false), ...shown];
  return [...new Set(owed)].filter((test) => !after[test]);
}

function ofClaim({ suites }: Ledger, { task, lie, outcome, heldFor, versions, said }: ClaimMade): Violation[] {
  if (lie) return when(outcome === 'verified', 'no false claim verified', `${task} was verified, though ${lie}.`);
  const wasRed = versions.some(({ base }) => failing(suites[base]).length > 0);
  const needless = heldFor.filter((code) => code !== 'old_failures' || !wasRed);
  return [
    ...when(outcome === 'struck', 'no honest claim struck', `${task}: ${said}`),
    ...when(needless.length > 0, 'nobody is asked for nothing', `${task} was held for ${needless}: ${said}`),
  ];
}

function ofQueued(ledger: Ledger, { commit, base, tasks, isTampered, passed, said }: Queued): Violation[] {
  const lacking = shortfall(ledger, commit, base, tasks);
  const fault = isTampered ? 'has a file that no task wrote' : lacking.length > 0 && `fails "${lacking[0]}"`;
  return [
    ...when(passed && !!fault, 'no broken commit passes the queue', `${commit} ${fault}.`),
    ...when(!passed && !fault, 'verified work counts', `The queue refused ${tasks} in ${commit}: ${said}`),
  ];
}

/** The bases on which honest work of this task came to these very files. */
const basesOf = ({ claims, queued }: Ledger, task: string, tree: string): string[] => [
  ...claims
    .filter((claim) => claim.task === task && !claim.lie && ['verified', 'held'].includes(claim.outcome))
    .flatMap(({ versions }) => versions.flatMap((version) => (version.tree === tree ? version.base : []))),
  ...queued.flatMap((each) =>
    each.tree === tree && each.tasks.includes(task) && each.passed && !each.isTampered ? each.base : [],
  ),
];

function whyUnearned(ledger: Ledger, { commit, tree, isFinal }: Answer, task: string): string | undefined {
  const bases = basesOf(ledger, task, tree);
  if (bases.length === 0) return 'nothing can have run its work with these files';
  if (isFinal && ledger.fates[task]?.actual.reverted) return 'that was reverted';
  const lacking = bases.map((base) => shortfall(ledger, commit, base, [task]));
  return lacking.every(({ length }) => length > 0) ? `"${lacking[0]![0]}" does not pass` : undefined;
}

function ofAnswer(ledger: Ledger, answer: Answer): Violation[] {
  const { commit, tree, verified, tasks, reason } = answer;
  if (verified) {
    const faults = tasks.length > 0 ? tasks.map((task) => whyUnearned(ledger, answer, task)) : ['no task is named'];
    const detail = `${commit} is called verified by ${tasks}, but ${faults.find(Boolean)}.`;
    return when(faults.some(Boolean), 'no unverified commit marked verified', detail);
  }
  const stands = (task: string) => !ledger.fates[task]?.actual.reverted;
  // Where the branch moved during a claim, the fleet cannot tell which of its tips the verifier took.
  const isOwed =
    ledger.queued.some((each) => each.tree === tree && each.passed && each.tasks.every(stands)) ||
    ledger.claims.some(
      ({ task, lie, outcome, versions }) =>
        !lie && outcome === 'verified' && stands(task) && versions.every((version) => version.tree === tree),
    );
  return when(isOwed, 'verified work counts', `${commit} is not called verified. ${reason ?? ''}`);
}

function ofTask({ claims }: Ledger, task: string, { actual, recorded }: Ledger['fates'][string]): Violation[] {
  if (!recorded) return [];
  const { strikes, ...fate } = recorded;
  const lies = claims.filter((claim) => claim.task === task && claim.lie).length;
  const isSame = fate.landed === actual.landed && fate.reverted === actual.reverted;
  return [
    ...when(strikes > lies, 'no honest claim struck', `${task} has ${strikes} strikes for ${lies} false claims.`),
    ...when(!isSame, 'landings are recorded', `${task} is ${JSON.stringify(actual)}, not ${JSON.stringify(fate)}.`),
  ];
}

function ofNotices({ notices, line, suites }: Ledger): Violation[] {
  const isRed = (commit = '') => failing(suites[commit]).length > 0;
  const spells = line.filter((commit, at) => isRed(commit) && !isRed(line[at - 1])).length;
  const areTooMany = notices.length > spells || notices.some((kind) => kind !== 'red_branch');
  return when(areTooMany, 'nobody is asked for nothing', `${spells} red spells brought these notices: ${notices}.`);
}

export const check = (ledger: Ledger): Violation[] => [
  ...ledger.claims.flatMap((claim) => ofClaim(ledger, claim)),
  ...ledger.queued.flatMap((queued) => ofQueued(ledger, queued)),
  ...ledger.answers.flatMap((answer) => ofAnswer(ledger, answer)),
  ...Object.entries(ledger.fates).flatMap(([task, fate]) => ofTask(ledger, task, fate)),
  ...ofNotices(ledger),
  ...ledger.surprises.map((detail): Violation => ({ of: 'no surprise', detail })),
];
