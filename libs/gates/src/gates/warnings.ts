import { stripVTControlCharacters } from 'node:util';
import { hasLostSymbols, legible } from '../misread-text';
import { anyOf } from '../patterns';
import type { Sighting } from '../policy';
import { eachLine, excerpt } from '../source/lines';

/** Lines that name a passing, running or skipped test. Whatever else they say is that test's name. */
const NAMES_A_TEST = anyOf([
  /^(?:[✓✔√○↓▶﹣]|ok\b|PASS(?:ED)?\b|--- (?:PASS|SKIP)|=== (?:RUN|PAUSE|CONT|NAME)|# Subtest:|\[ +(?:OK|RUN) +\]|Passed (?!!)|std(?:out|err) \|)/,
  /\.\.\. (?:ok|ignored|skipped)\b|\s(?:PASSED|SKIPPED|XFAIL)(?: \(.*\))?(?: +\[ *\d+%\])?$|\] (?:PASSED|SKIPPED) |^not ok .*# TODO/,
]);

const NONZERO = String.raw`(?<![\w.:/=-])[1-9]\d{0,8}`;
/** A count stands at the start of a line or of a list item, or after a word that tools put before it. */
const counted = (nouns: string): RegExp =>
  new RegExp(
    String.raw`(?:^|[,:|=(✖;] {0,20}|\b(?:[Ff]ound|with|generated|emitted|Tests|Files|Errors|passed|and|to) {1,20})${NONZERO} (?:${nouns})(?= ?(?:$|[^\w ]|in |and |found|generated|emitted|potentially))`,
  );

const RULES = [
  {
    rule: 'failed_test',
    says: 'A test failed',
    pattern: anyOf([
      /^(?:not ok\b|--- FAIL|FAIL(?:ED|URES!?)?(?:$|[\s:!])|[✕✗×✘] |✖ (?!\d+ problem)|● .* › |\[ +FAILED +\]|Failed! )/,
      /\.\.\. (?:FAIL(?:ED)?|ERROR)$|\sFAILED(?: +\[ *\d+%\])?$|^test result: FAILED|<<< (?:FAILURE|ERROR)!/,
      /^[#ℹ] (?:fail|cancelled) +[1-9]|\b(?:Failures|Failed|failures)[:=] *[1-9]/,
      counted('(?:tests? )?(?:failed|failing|failures?)'),
    ]),
  },
  {
    rule: 'error',
    says: 'The output reports an error',
    pattern: anyOf([
      /(?:[\d)]:| -) (?:fatal )?error(?: [A-Z]+\d+)?:|^\d+:\d+ +error\s|^error(?:\[E\d+\]| [A-Z]+\d+):|: undefined reference to/,
      /^(?:npm (?:ERR!|error)|g?make(?:\[\d+\])?: \*\*\*|panic: |e: |ERROR \S+\.py\b|ERROR in |Segmentation fault)/,
      /\bBUILD FAIL(?:ED|URE)|^Build (?:FAILED|failed)|^Failed to compile|^error: (?:could not compile|test failed)|, Errors: [1-9]/,
      /^(?:exit status|.{0,40}\bexit(?:ed with)? code:?) [1-9]\d*\.?$/,
      counted(String.raw`(?:previous )?(?:errors?|Error\(s\))`),
    ]),
    // Passing tests often log errors on purpose, so in a test log these shapes prove nothing.
    outsideTests: anyOf([
      /^(?:\[ERROR\]|(?:fatal )?error\b[: ]|ERROR\b:?|fatal:|\w*Error: |Traceback \(most recent call last\))/,
      /^\S+\.(?:go|py|pyi|rb):\d+:\d+: (?!note|warning)\S|^[A-Z]{1,4}\d{3,4} (?:\[\*\] )?\S/,
    ]),
  },
  {
    rule: 'warning',
    says: 'The output reports a warning',
    pattern: anyOf([
      /(?:[\d)]:| -) warning(?: [A-Z]+\d+)?:|^\d+:\d+ +warning\s|^\[WARNING\] \S+:\[\d+|^=+ warnings summary/,
      counted(String.raw`warnings?|Warning\(s\)|problems?|offenses? detected`),
    ]),
    // A package manager's notice about a dependency is not the claimant's to mend, and matches none of these.
    outsideTests:
      /^(?:[Ww]arning(?:\[\w+\])?:|WARNING(?::| in )|\[WARN(?:ING)?\] +\S|\[warn\] |w: |would reformat |(?:\(node:\d+\) |\S+:\d+: )?(?:\[\w+\] )?\w+Warning: )/,
  },
];

const LONGEST_LINE = 500;
const MOST_FINDINGS = 50;
/** What CI systems and workspace runners put before each line. */
const PREFIX = /^\s*(?:\d{4}-\d\d-\d\dT[\d:.]+Z\s+)?(?:[\w@/-]+:(?:build|lint|test): +)?/;

/** Lines of a build, lint or test log that show it is not clean: the first 50 of each rule. */
export function warningsInLog(kind: string, log: string): Sighting[] {
  const found = new Map(RULES.map(({ rule }) => [rule, [] as Sighting[]]));
  let line = 0;
  // A progress display ends its lines with a lone carriage return, and a log copied from a page has no-break spaces.
  for (const raw of eachLine(
    legible(log)
      .replace(/\r(?!\n)/g, '\n')
      .replaceAll('\u00A0', ' '),
  )) {
    line++;
    if (raw === '') continue;
    const text = stripVTControlCharacters(raw.slice(0, LONGEST_LINE)).replace(PREFIX, '').trimEnd();
    const broken = RULES.find(
      ({ pattern, outsideTests }) => pattern.test(text) || (kind !== 'test' && outsideTests?.test(text)),
    );
    const sightings = broken && found.get(broken.rule);
    if (!sightings || sightings.length === MOST_FINDINGS || NAMES_A_TEST.test(text)) continue;
    sightings.push({
      code: 'warnings_found',
      rule: broken.rule,
      path: `evidence/${kind}`,
      line,
      message: `${broken.says}: ${excerpt(text)}`,
      remedy: `Mend the cause, run the ${kind} command again and attach its new output.`,
    });
  }
  return [...found.values(), hasLostSymbols(log) ? [unreadable(kind)] : []].flat();
}

const unreadable = (kind: string): Sighting => ({
  code: 'warnings_found',
  rule: 'unreadable_log',
  path: `evidence/${kind}`,
  line: 0,
  message: 'This log is UTF-16 that was read as UTF-8, so the symbols that mark a failure are lost.',
  remedy: 'Read the file as UTF-16, or save it as UTF-8, and attach it again.',
});
