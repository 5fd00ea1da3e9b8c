import type { ProbeKit, Runner } from './runner';

async function test(kit: ProbeKit, args: string[]): Promise<number> {
  // A crate can shadow the assertion macros, so the canary sits where the tests do and sees the same ones.
  const falsehoods = ['assert_eq!(1, 2)', 'assert_ne!(1, 1)', 'assert!(1 == 2)'];
  const allPanic = falsehoods.map((check) => `std::panic::catch_unwind(|| { ${check}; }).is_err()`).join(' && ');
  const body = `#[test] #[should_panic] fn canary() { if ${allPanic} { std::panic::panic_any(()) } }`;
  for (const file of kit.files) {
    if (!/^\s*#\[(\w+::)?(rs)?test(_case)?\b/m.test(kit.fs.readFileSync(file, 'utf8'))) continue;
    kit.plant(file, `\n#[cfg(test)] #[allow(warnings)] mod ${kit.canary} { extern crate std; ${body} }\n`);
  }
  // These would hide the names of tests, or put their output between a name and its result.
  const flags = args.filter((arg) => !/^(-q|--quiet|--no-fail-fast|--no-?capture)$/.test(arg));

  let unit = '';
  let inProgress = false;
  let output: string[] = [];
  let results = new Map<string, string>();

  function endBinary(filtered: boolean): void {
    const sections = output.join('\n').split(/^---- /m);
    for (const [title, result] of results) {
      const message = sections.find((section) => section.startsWith(`${title} stdout`))?.replace(/.*\n/, '');
      const status = result === 'ok' ? 'passed' : result === 'FAILED' ? 'failed' : 'skipped';
      if (title.includes(kit.canary)) {
        kit.observe({ kind: 'canary', unit, status: status === 'passed' ? 'failed' : 'passed' });
      } else kit.observe({ kind: 'test', unit, name: title.replace(/ \(line \d+\)/, ''), status, message });
    }
    const isDue = results.size > 0 && !filtered && !unit.startsWith('doc-tests');
    if (isDue) kit.observe({ kind: 'canary', unit, status: 'missing' });
    [inProgress, output, results] = [false, [], new Map()];
  }

  function endEarly(): void {
    kit.observe({ kind: 'broken', unit, message: `It stopped before its last test.\n${output.slice(-20).join('\n')}` });
    endBinary(true);
  }

  const countOwnPasses = (): string =>
    String([...results].filter(([title, result]) => result === 'ok' && !title.includes(kit.canary)).length);

  function onLine(line: string): void {
    if (!line.includes(kit.canary)) console.log(line.replace(/(?<=^test result: \w+\. )\d+/, countOwnPasses));
    output.push(line);
    const binary = /^\s+Running (?:unittests )?(\S+) \(.*\/(\w+)-\w+\)$/.exec(line);
    const docs = /^\s+Doc-tests (\S+)$/.exec(line);
    const [, title, result] = /^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b/.exec(line) ?? [];
    if (binary || docs) {
      if (inProgress) endEarly();
      unit = binary ? `${binary[1]} (${binary[2]})` : `doc-tests (${docs?.[1]})`;
    } else if (/^running \d+ tests?$/.test(line)) inProgress = true;
    else if (title && result && results.get(title) !== 'FAILED') results.set(title, result);
    else if (line.startsWith('test result: ')) endBinary(!line.includes('; 0 filtered out'));
  }

  kit.observe({ kind: 'started', runner: 'cargo test' });
  process.env.CARGO_TERM_COLOR = 'never';
  const exitCode = await kit.spawn(['cargo', 'test', '--no-fail-fast', ...flags], onLine);
  if (inProgress) endEarly();
  if (exitCode !== 0 && !unit) kit.observe({ kind: 'broken', unit, message: output.slice(-40).join('\n') });
  kit.observe({ kind: 'finished', runner: 'cargo test' });
  return exitCode;
}

export const cargoTest: Runner = {
  name: 'cargo-test',
  startedBy: /cargo test/,
  canaryFiles: /^(?!(?:.*\/)?(?:vendor|tests\/ui)\/).*\.rs$/,
  wrap: { program: 'cargo', test },
};
