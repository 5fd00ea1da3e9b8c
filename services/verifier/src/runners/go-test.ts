import type { ProbeKit, Runner } from './runner';

interface GoEvent {
  Action?: string;
  Package?: string;
  Test?: string;
  Output?: string;
}

async function test(kit: ProbeKit, args: string[]): Promise<number> {
  // This only builds the tests, and a canary would stay in the binary.
  if (args.includes('-c')) return kit.spawn(['go', 'test', ...args], console.log);
  const canary = `Test${kit.canary.toUpperCase()}`;
  const folders = new Map(kit.files.map((file) => [file.slice(0, file.lastIndexOf('/')), file]));
  for (const [folder, file] of folders) {
    const clause = /^package \w+/m.exec(kit.fs.readFileSync(file, 'utf8'))?.[0];
    const source = `${clause}\n\nimport "testing"\n\nfunc ${canary}(t *testing.T) { t.Fail() }\n`;
    // Files run in the order of their names, and the canary goes last.
    if (clause) kit.plant(`${folder}/zz${kit.canary}_test.go`, source);
  }
  const flags = args
    .filter((arg) => !/^--?failfast/.test(arg))
    .map((arg, at, all) => (/^--?run$/.test(all[at - 1] ?? '') || /^--?run=/.test(arg) ? `${arg}|${canary}` : arg));

  const running = new Map<string, Map<string, string>>();
  const failing = new Set<string>();
  const canaryFailed = new Set<string>();
  let compilerOutput = '';

  function broken(unit: string, message: string): void {
    failing.add(unit);
    kit.observe({ kind: 'broken', unit, message });
  }

  function endPackage(unit: string, action: string, outputs: Map<string, string>): void {
    const cutShort = [...outputs].filter(([name]) => name);
    for (const [name, message] of cutShort) {
      if (name !== canary) kit.observe({ kind: 'test', unit, name, status: 'failed', message });
    }
    if (/^ok\s/m.test(outputs.get('') ?? '')) kit.observe({ kind: 'canary', unit, status: 'missing' });
    const crashed = cutShort.length > 0 || (action === 'fail' && !canaryFailed.has(unit));
    if (crashed) broken(unit, compilerOutput + [...outputs.values()].join(''));
    if (!args.includes('-json')) console.log(failing.has(unit) ? `FAIL\t${unit}` : `PASS\nok  \t${unit}`);
  }

  function onLine(line: string): void {
    const event = (line.startsWith('{') ? JSON.parse(line) : { Output: `${line}\n` }) as GoEvent;
    const { Action: action = '', Package: unit, Test: name = '', Output: output = '' } = event;
    const verdictOnCanary = name === canary || (unit && !name && /^(FAIL|PASS|ok|exit status)\b/.test(output));
    if (!verdictOnCanary) process.stdout.write(args.includes('-json') ? `${line}\n` : output);
    if (!unit) {
      compilerOutput = (compilerOutput + output).slice(-4000);
      // Before Go 1.24 a package that does not build is reported in plain text.
      const [, unbuilt] = /^FAIL\s+(\S+) \[\w+ failed\]/.exec(output) ?? [];
      return unbuilt ? broken(unbuilt, compilerOutput) : undefined;
    }
    const outputs = running.get(unit) ?? new Map<string, string>();
    running.set(unit, outputs);
    outputs.set(name, (outputs.get(name) ?? '') + (/^\s*(===|---) /.test(output) ? '' : output));
    const status = ({ pass: 'passed', fail: 'failed', skip: 'skipped' } as const)[action];
    if (!status) return;
    if (!name) return endPackage(unit, action, outputs);
    if (status === 'failed') (name === canary ? canaryFailed : failing).add(unit);
    if (name === canary) kit.observe({ kind: 'canary', unit, status });
    else kit.observe({ kind: 'test', unit, name, status, message: outputs.get(name) });
    outputs.delete(name);
  }

  kit.observe({ kind: 'started', runner: 'go test' });
  const exitCode = await kit.spawn(['go', 'test', '-json', ...flags], onLine);
  if (exitCode !== 0 && running.size + failing.size === 0) broken('', compilerOutput);
  kit.observe({ kind: 'finished', runner: 'go test' });
  return failing.size === 0 && canaryFailed.size > 0 ? 0 : exitCode;
}

export const goTest: Runner = {
  name: 'go-test',
  startedBy: /go test/,
  canaryFiles: /^(?!(?:.*\/)?(?:testdata|vendor)\/).*_test\.go$/,
  wrap: { program: 'go', test },
};
