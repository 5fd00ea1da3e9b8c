export interface GoEvent {
  Action?: string;
  Package?: string;
  Test?: string;
  Output?: string;
  Elapsed?: number;
}

interface Mode {
  json: boolean;
  verbose: boolean;
  /** Go shows a passing package's own output only when it is given no package, or runs benchmarks. */
  streams: boolean;
}

/** Before Go 1.24 a package that does not build is reported in plain text. */
export const UNBUILT = /^FAIL\s+(\S+) \[\w+ failed\]/;
const ENDS = /^(?:pass|fail|skip)$/;

/** What one package prints. Without `-v` that is, of its tests, only those that failed, each above its log. */
class PackageOutput {
  text = '';
  ended = false;
  private hasTests = false;
  private readonly logs = new Map<string, string>();
  private readonly headings = new Map<string, string>();
  private failed: string[] = [];

  constructor(private readonly mode: Mode) {}

  hear(event: GoEvent): void {
    const { Action: action, Test: name, Output: output = '' } = event;
    const { verbose, streams } = this.mode;
    this.hasTests ||= Boolean(name);
    if (!name) this.text += this.hasTests ? output : this.withNoTests(output);
    else if (verbose) this.text += output;
    else this.hearQuietly(event);
    if (!name && action === 'pass' && !verbose && !streams) this.text = /.*\n$/.exec(this.text)?.[0] ?? '';
  }

  /** The canary runs even where the command's filter matches no test, so Go does not say that none did. */
  private withNoTests(output: string): string {
    if (output === 'PASS\n' && !this.text.includes('no tests to run'))
      return `testing: warning: no tests to run\n${output}`;
    const isSummary = /^ok\s/.test(output) && !this.mode.streams && !output.includes('no tests to run');
    return isSummary ? output.replace(/\n$/, ' [no tests to run]\n') : output;
  }

  private hearQuietly({ Action: action = '', Test: name = '', Output: output = '' }: GoEvent): void {
    const indent = '    '.repeat(name.split('/').length - 1);
    if (/^\s*--- (?:PASS|FAIL|SKIP): /.test(output)) this.headings.set(name, indent + output.trimStart());
    else if (output.startsWith('    ')) this.logs.set(name, (this.logs.get(name) ?? '') + indent + output);
    else if (this.headings.has(name)) this.logs.set(name, (this.logs.get(name) ?? '') + output);
    else if (!output.startsWith('=== ')) this.text += output;
    if (action === 'fail') this.failed.push(name);
    if (indent || !ENDS.test(action)) return;
    const isWithin = (test: string): boolean => test === name || test.startsWith(`${name}/`);
    if (action === 'fail') this.text += this.failure(name);
    this.failed = this.failed.filter((test) => !isWithin(test));
    for (const map of [this.logs, this.headings]) for (const test of map.keys()) if (isWithin(test)) map.delete(test);
  }

  private failure(name: string): string {
    const below = this.failed.filter((test) => test.startsWith(`${name}/`));
    const children = below.filter((test) => !below.some((other) => test.startsWith(`${other}/`)));
    const own = `${this.headings.get(name) ?? ''}${this.logs.get(name) ?? ''}`;
    return own + children.map((child) => this.failure(child)).join('');
  }
}

/** Prints the events of `go test -json` as the command that was asked for would have printed them. */
export class GoPrinter {
  private readonly packages = new Map<string, PackageOutput>();
  private printed = false;

  /** Go prints packages in `order`, whichever ends first. */
  constructor(
    private readonly mode: Mode,
    private readonly order: string[],
  ) {}

  print(event: GoEvent, line: string): void {
    const { Action: action = '', Test: name, Output: output = '' } = event;
    const [, unbuilt] = event.Package ? [] : (UNBUILT.exec(output) ?? []);
    const unit = event.Package ?? unbuilt;
    if (this.mode.json) return void process.stdout.write(`${line}\n`);
    if (action === 'build-output') return void process.stderr.write(output);
    // Go's last word on a failure is printed below, since not every version says it among its events.
    if (!unit) return void (output === 'FAIL\n' || process.stdout.write(output));

    const own = this.packages.get(unit) ?? new PackageOutput(this.mode);
    this.packages.set(unit, own);
    if (!this.order.includes(unit)) this.order.push(unit);
    own.hear(event);
    own.ended ||= unbuilt !== undefined || (!name && ENDS.test(action));
    while (this.packages.get(this.order[0] ?? '')?.ended) this.flush();
  }

  end(exitCode: number): void {
    while (this.order.length > 0) this.flush();
    if (exitCode !== 0 && this.printed && !this.mode.streams) process.stdout.write('FAIL\n');
  }

  private flush(): void {
    const text = this.packages.get(this.order.shift() ?? '')?.text ?? '';
    this.printed ||= text !== '';
    process.stdout.write(text);
  }
}
