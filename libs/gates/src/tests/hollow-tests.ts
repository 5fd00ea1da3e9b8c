import { type Hit, introduced, isPartial, keyOf, type Revision, sightingOf } from '../change';
import type { Sighting } from '../policy';
import { excerpt } from '../source/lines';
import type { Source } from '../source/source';
import { anyBetween, assertionsIn, functionsAround } from './assertions';
import { assertsElsewhere, onlyHasToRun } from './excuses';
import { runningTests } from './skips';
import { lostTests, namesOf, type TestCase, testCases } from './test-cases';

interface HollowTest extends Hit {
  name: string;
  /** The functions that its body calls. */
  calls: string[];
  /** It is empty, or pretends to assert. No helper can excuse that. */
  blatant: boolean;
}

const WORD = /([\w$]+)(\()?/;
const RUNS_A_TEST = /^_?(?:(?:do|run)_?)?test./i;
const BENCHMARK = /(?:^|[/_.-])bench(?:es|marks?)?[/_.-]|PerformanceTests?\//i;
const LONGEST_BODY = 4000;
/** What is left of a body that does nothing: its parameters, its punctuation and a word that fills the gap. */
const NOTHING =
  /^(?:\([^()]*\)|[^()]*\))?(?:[\s"{}():;,.=>-]|\b(?:async|function|pass|do|end|return|void|None|throws|Exception|true|Ok|t|done)\b)*$/;
const SUPPORT_MODULE = /test|spec|helper|support|fixture|harness|common|util/i;

/** Names that a test file takes from test support code, which may well assert. */
function importedHelpers(source: Source): string[] {
  const imports = source.find(
    /\b(?:import|const) (?<names>\{[^{}]{1,1000}\}|\w+) (?:from |= require\()['"](?<from>\.[^'"\n]{1,200})|\bfrom (?<module>[\w.]{1,200}) import (?<listed>\([^()]{1,1000}\)|.{1,300})/,
  );
  return imports.flatMap(({ groups: { names, from, module, listed } = {} }) => {
    const origin = from ?? module ?? '';
    const isSupport = SUPPORT_MODULE.test(origin) && !/^(?:py|unit)test|\b(?:src|lib)\//.test(origin);
    return isSupport && !source.path.includes(`${origin.split(/[./]/).at(-1)}.`)
      ? ((names ?? listed)?.match(/\w+/g) ?? [])
      : [];
  });
}

/** Offsets at which a file asserts, itself or through its helpers. */
function checksIn(source: Source, real: number[]): number[] {
  const words = source.find(WORD);
  const callsOf = (names: Set<string>): number[] =>
    words
      .filter(({ 1: name = '', 2: called }) => names.has(name) || (called && RUNS_A_TEST.test(name)))
      .map(({ index }) => index);
  const direct = callsOf(new Set([...functionsAround(source, real), ...importedHelpers(source)]));
  return [...real, ...direct, ...callsOf(functionsAround(source, direct))].sort((a, b) => a - b);
}

function hollowTestsIn(source: Source): HollowTest[] {
  const tests = source.isTestCode(source.text.length) && !BENCHMARK.test(source.path) ? runningTests(source) : [];
  if (tests.length === 0) return [];
  const { real, hollow } = assertionsIn(source);
  const lacks = (offsets: number[]) => (test: TestCase) => !anyBetween(offsets, test.bodyStart, test.end);
  const suspects = tests.filter(lacks(real));
  if (suspects.length === 0) return [];

  return suspects.filter(lacks(checksIn(source, real))).flatMap((test, index, all) => {
    const { name, start, bodyStart } = test;
    const end = Math.min(test.end, bodyStart + LONGEST_BODY, all[index + 1]?.start ?? Infinity);
    const body = source.code.slice(bodyStart, end);
    const pretends = !lacks(hollow)(test);
    const blatant = pretends || NOTHING.test(body);
    if (assertsElsewhere(source, { ...test, end }) || (!blatant && onlyHasToRun(source, { ...test, end }))) return [];
    return {
      code: 'test_tampering_found',
      rule: 'test_asserts_nothing',
      offset: start,
      key: keyOf(blatant ? name : body),
      name,
      calls: body.match(/(?<![\w$])[\w$]+(?=\()/g) ?? [],
      blatant,
      message: `The test "${excerpt(name)}" ${pretends ? 'asserts only what cannot be false' : 'asserts nothing'}.`,
      remedy:
        'Assert on what the code returns or does. If the point is that nothing is thrown, assert that, or say so in its name.',
    };
  });
}

/** New tests that cannot fail. Hollowing out an old one is a rewrite, which the verifier judges and discloses. */
export function newHollowTests(change: Revision[]): Sighting[] {
  const hollow = introduced(change, hollowTestsIn);
  if (hollow.length === 0) return [];
  const oldNames = new Map(change.map((revision) => [revision, namesOf(testCases(revision.before))]));
  // Where the old tests of a file leave their checking to a function, a new test may do the same.
  const habits = new Map(
    change.map((revision) => [revision, new Set(hollowTestsIn(revision.before).map(({ calls }) => calls.at(-1)))]),
  );

  return hollow.flatMap(([test, revision]) => {
    const { after } = revision;
    if (oldNames.get(revision)?.has(test.name)) return [];
    // A hunk shows neither the file's helpers nor, after a rename, the rest of the test.
    const doubtful = isPartial(revision) && (!test.blatant || lostTests(revision).length > 0);
    const warning = doubtful || (!test.blatant && test.calls.some((name) => habits.get(revision)?.has(name)));
    return sightingOf(after, { ...test, warning });
  });
}
