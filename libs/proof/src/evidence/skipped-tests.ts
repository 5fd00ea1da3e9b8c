import { moduleOf, reach } from '@countersign/repo/paths/imports';
import type { Layout } from '@countersign/repo/paths/layout';
import { isTestPath } from '@countersign/repo/paths/names';
import type { JudgedStep } from '../judge-step';
import { type TestResult, testsWith } from '../report';
import { counted, some } from '../wording';

/** A skipped test, as its file reads. */
interface Skipped {
  id: string;
  file: string;
  /** The words of the test itself. */
  words: Set<string>;
  /** No test of its file ran. */
  isAlone: boolean;
  /** Its file reads a variable, as one does that looks for its database. */
  asks: boolean;
}

/** Finding the file of a test can mean reading them all. */
const MOST_READ = 200;
const READS_VARIABLE = /\bprocess\.env\b|\benviron\b|\b(?:get|lookup)env\b|\benv::var\b|\bENV\[/i;

const resultsOf = (steps: JudgedStep[], status: 'passed' | 'skipped'): TestResult[] =>
  steps.flatMap(({ comparison: { claimed } }) => testsWith(claimed.run.report, status));

/** The tests of the claim that were skipped, and that no other step ran. A hidden step's are never named. */
function skippedIn(steps: JudgedStep[]): TestResult[] {
  const passed = new Set(resultsOf(steps, 'passed').map(({ id }) => id));
  const skipped = resultsOf(
    steps.filter(({ comparison }) => !comparison.step.hidden),
    'skipped',
  ).filter(({ id }) => !passed.has(id));
  return [...new Map(skipped.map((test) => [test.id, test])).values()];
}

export function describeSkipped(steps: JudgedStep[]): string[] {
  const ids = skippedIn(steps).map(({ id }) => id);
  return ids.length > 0 ? [`What ${counted(ids.length, 'skipped test')} would check: ${some(ids)}.`] : [];
}

/** A test's name without the parameters or the subtest that follow the name of its function. */
const withoutCase = (name: string): string => name.replace(/(?<=(?:^| > |::)\w+)[[(/].*/s, '');

/** The block that starts on the line where a test is first named, by its indentation. */
function bodyOf(text: string, title: string): string {
  const at = text.indexOf(title);
  if (at < 0) return '';
  const [first = '', ...rest] = text.slice(text.lastIndexOf('\n', at) + 1).split('\n');
  const depth = first.search(/\S/);
  const end = rest.findIndex((line) => /\S/.test(line) && line.search(/\S/) <= depth);
  return [first, ...(end < 0 ? rest : rest.slice(0, end))].join('\n');
}

/** Says which skipped tests are the tests of some code that never ran. Nothing of them ran, so their files are read. */
export class SkippedTests {
  private readonly loaded = new Map<string, Set<string>>();
  private read: Skipped[] | undefined;

  constructor(
    private readonly layout: Layout,
    private readonly steps: JudgedStep[],
  ) {}

  /** Those of a function in which no changed line ran: they name it, or all of a file that is near it was skipped. */
  ofFunction(path: string, name: string): string[] {
    const isNear = ({ file, asks }: Skipped): boolean => asks || this.layout.importsOf(file).includes(path);
    return this.loading(path, (test) => names(test, name) || (test.isAlone && isNear(test)));
  }

  /** Other tests run the function, so a test that is skipped for good is not taken for the one of a line in it. */
  ofLine(path: string, name: string): string[] {
    return this.loading(path, (test) => names(test, name) && (test.isAlone || test.asks));
  }

  /** Those of a file that no test which ran can have loaded. */
  ofFile(path: string): string[] {
    const found = this.loading(path, () => true);
    const units = found.length > 0 ? [...new Set(resultsOf(this.steps, 'passed').map(({ unit }) => unit))] : [];
    return units.some((unit) => !this.layout.files.has(unit) || this.loads(unit, path)) ? [] : found;
  }

  private loading(path: string, isItsTest: (test: Skipped) => boolean): string[] {
    return (this.read ??= this.readAll()).flatMap((test) =>
      isItsTest(test) && this.loads(test.file, path) ? test.id : [],
    );
  }

  /** Tests in Go, Java and Rust need not import the code beside them. */
  private loads(file: string, path: string): boolean {
    const loaded = this.loaded.get(file) ?? reach([file], (each) => this.layout.importsOf(each));
    this.loaded.set(file, loaded);
    const packageOf = (each: string): string => each.replace(/[^/]*$/, '').replace('src/test/', 'src/main/');
    return (
      loaded.has(path) ||
      moduleOf(file) === moduleOf(path) ||
      (/\.(java|kt)$/.test(file) && packageOf(file) === packageOf(path))
    );
  }

  private readAll(): Skipped[] {
    const { layout, steps } = this;
    const passed = resultsOf(steps, 'passed');
    const running = new Set(passed.map(({ unit }) => unit));
    const bodiesRun = new Set(passed.map(({ unit, name }) => `${unit}::${withoutCase(name)}`));
    const candidates = layout.code.filter((path) => isTestPath(path) || path.endsWith('.rs'));
    return skippedIn(steps)
      .slice(0, MOST_READ)
      .flatMap(({ id, unit, name }) => {
        const title =
          withoutCase(name)
            .split(/ > |::/)
            .at(-1) ?? '';
        // A unit of Go or Rust is a package, and no file.
        const file = layout.files.has(unit)
          ? unit
          : candidates.find((path) => layout.textOf(path).includes(`${title}(`));
        if (file === undefined) return [];
        const isAlone = !running.has(unit);
        const text = layout.textOf(file);
        const asks = READS_VARIABLE.test(text);
        // Other cases of the same test ran, so what its body names was not missed for want of this one.
        if (!asks && bodiesRun.has(`${unit}::${withoutCase(name)}`)) return [];
        const words = new Set((isAlone ? text : bodyOf(text, title)).match(/[\p{L}\p{N}_$]+/gu));
        return { id, file, words, isAlone, asks };
      });
  }
}

/** A method is known by its class and its own name, and a caller writes only the last. */
const names = ({ words }: Skipped, name: string): boolean => words.has(name.split(/[.:#]/).at(-1) ?? '');
