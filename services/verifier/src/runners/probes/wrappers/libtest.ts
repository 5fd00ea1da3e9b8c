import { observe, took } from '../run';

const RESULT = /test (.+?)(?: - should panic)? \.\.\. (?:(ok|FAILED|ignored)(?:$|, ))?/;
const COUNT = /^running (\d+) tests?$/;
const DOTS_IN_A_LINE = 87;

/** The output of one of Rust's test binaries. */
export class TestBinary {
  readonly lines: string[] = [];
  readonly results = new Map<string, string>();
  private running: string | undefined;
  private readonly start = performance.now();

  constructor(readonly unit: string) {}

  hear(line: string): void {
    this.lines.push(line);
    const [, title = this.running, result = /^(?:ok|FAILED)$/.exec(line)?.[0]] = RESULT.exec(line) ?? [];
    // With `--nocapture`, what a test prints may come between its name and its result.
    this.running = result ? undefined : title;
    if (title && result && this.results.get(title) !== 'FAILED') this.results.set(title, result);
  }

  report(canary: string | undefined): void {
    const { unit, lines, results } = this;
    took(unit, performance.now() - this.start);
    const sections = lines.join('\n').split(/^---- /m);
    for (const [title, result] of results) {
      const message = sections.find((section) => section.startsWith(`${title} stdout`))?.replace(/.*\n/, '');
      const status = result === 'ok' ? 'passed' : result === 'FAILED' ? 'failed' : 'skipped';
      // The canary is a test that should panic, so that it leaves the exit code alone.
      if (canary && title.includes(canary)) {
        observe({ kind: 'canary', unit, status: status === 'passed' ? 'failed' : 'passed' });
      } else observe({ kind: 'test', unit, name: title.replace(/ \(line \d+\)/, ''), status, message });
    }
    const count = (pattern: RegExp): number => lines.filter((line) => pattern.test(line)).length;
    if (count(COUNT) > 0 && count(/^test result: /) === 0) {
      observe({ kind: 'broken', unit, message: `It stopped before its last test.\n${lines.slice(-20).join('\n')}` });
    } else if (canary && results.size > 0 && !unit.startsWith('doc-tests')) {
      observe({ kind: 'canary', unit, status: 'missing' });
    }
  }
}

/** What the binary would have printed without the canary, and with `--quiet` if that was asked for. */
export function asWithoutProbes({ lines, results }: TestBinary, canary: string | undefined, quiet: boolean): string {
  const isCanary = (text: string): boolean => canary !== undefined && text.includes(canary);
  const canaries = [...results].filter(([title]) => isCanary(title));
  let [text, total, done, column] = ['', 0, 0, 0];

  function printQuietly(title: string, result: string): void {
    if (result === 'FAILED') text += `${column > 0 ? ` ${done}/${total}\n` : ''}${title} --- FAILED\n`;
    else text += result === 'ok' ? '.' : 'i';
    [done, column] = [done + 1, result === 'FAILED' ? 0 : (column + 1) % DOTS_IN_A_LINE];
    if (result !== 'FAILED' && column === 0) text += ` ${done}/${total}\n`;
  }

  for (const line of lines.filter((each) => !isCanary(each))) {
    const [, count] = COUNT.exec(line) ?? [];
    const [, title, result] = RESULT.exec(line) ?? [];
    if (count) {
      total = Number(count) - canaries.length;
      text += `running ${total} test${total === 1 ? '' : 's'}\n`;
    } else if (quiet && title && result) printQuietly(title, result);
    else {
      const passed = canaries.filter(([, outcome]) => outcome === 'ok').length;
      text += `${line.replace(/(?<=^test result: \w+\. )\d+/, (all) => String(Number(all) - passed))}\n`;
    }
  }
  return text;
}
