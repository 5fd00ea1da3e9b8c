import type { JudgedTest } from '../tests/judge-test';
import type { Witness } from '../witnesses';
import { both, despiteCatch, noticingConstant, type Reach } from './examine';
import type { Mutant, Mutants, Subject, Tests } from './mutants';

const NONE: Tests = new Set();

const testsOf = (witnesses: Witness[]): Set<JudgedTest> => new Set(witnesses.flatMap(({ test }) => test ?? []));

const putBack = (subjects: Subject[]): Mutant =>
  subjects.flatMap((subject): Mutant => (subject.putBack ? [[subject, subject.putBack.splices]] : []));

/** Where no constant of a function's type can be written, that a test runs it is all that can be known. */
const noticingOrRunning = (mutants: Mutants, subject: Subject, running: Tests): Tests | undefined =>
  subject.constants([]).length > 0 ? noticingConstant(mutants, subject, running) : running;

/** The red-to-green tests that run the changed lines of old functions, and notice when those are broken. */
function ofChanged(mutants: Mutants, subjects: Subject[], reach: Reach, turned: Witness[]): (Tests | undefined)[] {
  const running = new Set(subjects.flatMap((subject) => [...(reach.get(subject) ?? NONE)]));
  // One that ran on the base's code and found it wrong has shown that it checks behaviour, wherever the fix lies.
  const checking = testsOf(turned.filter(({ isForWantOfName }) => !isForWantOfName));
  const open = both(running, testsOf(turned.filter(({ isForWantOfName }) => isForWantOfName)));
  const asBefore = putBack(subjects);
  return [
    both(running, checking),
    asBefore.length > 0 ? mutants.noticing(asBefore, open) : NONE,
    // A function whose parameters changed cannot be put back, and is treated as a new one.
    ...subjects
      .filter((subject) => !subject.putBack)
      .map((subject) => noticingOrRunning(mutants, subject, both(open, reach.get(subject) ?? NONE))),
  ];
}

/** Tests that found the base wrong, and pass with every function put back, check a change outside those functions. */
function turnedElsewhere(mutants: Mutants, subjects: Subject[], checking: Tests): Tests | undefined {
  const asBefore = putBack(subjects);
  if (asBefore.length === 0 || asBefore.length < subjects.length) return NONE;
  const noticed = mutants.noticing(asBefore, checking);
  return noticed && new Set([...checking].filter((test) => !noticed.has(test)));
}

export interface Witnessing {
  /** Those of the red-to-green tests that witness a function. All of them, where that could not be found out. */
  witnesses: Witness[];
  /** Those, and the ones that there was no time or way to examine. */
  possible: Witness[];
  /** New functions that tests run, and that a constant can replace unnoticed. */
  hollow: Subject[];
}

/** Breaks the functions that tests run, to see which tests notice. */
export function witnessingOf(mutants: Mutants, subjects: Subject[], reach: Reach, turned: Witness[]): Witnessing {
  const running = subjects.filter((subject) => reach.get(subject)?.size);
  const [added = [], changed = []] = [true, false].map((isNew) => running.filter((each) => each.isNew === isNew));
  const ofAdded = added.map((subject) => {
    const noticed = noticingOrRunning(mutants, subject, reach.get(subject) ?? NONE);
    return noticed?.size === 0 ? noticingConstant(mutants, subject, mutants.all) : noticed;
  });
  const hollow = added.filter((_, at) => ofAdded[at]?.size === 0);

  const findings = [...ofAdded, ...ofChanged(mutants, changed, reach, turned)];
  const isWitness = ({ test }: Witness): boolean => !test || findings.some((tests) => tests?.has(test));
  // A test that expects an error takes a trap for it.
  const hasOne = turned.some(isWitness);
  const mayExpectError = turned.filter((each) => !each.isForWantOfName || !hasOne);
  for (const subject of changed) {
    const open = mayExpectError.filter((each) => !isWitness(each) && !reach.get(subject)?.has(each.test as JudgedTest));
    if (open.length > 0) findings.push(despiteCatch(mutants, subject, [], testsOf(open)));
  }
  const idle = turned.filter((each) => !isWitness(each) && !each.isForWantOfName);
  findings.push(turnedElsewhere(mutants, subjects, testsOf(idle)));
  const isSure = subjects.length > 0 && reach.size === subjects.length && !findings.includes(undefined);
  const found = turned.filter(isWitness);
  const possible = isSure ? found : turned;
  return { witnesses: found.length > 0 ? found : possible, possible, hollow };
}
