import { nodeTest } from './node-test';
import type { ProbeKit, Runner } from './runner';

/** A test script with no runner gives no results, but it can still be ended early or lose its assertions. */
function attach(kit: ProbeKit): void {
  const script = process.argv[1] ?? '';
  const testFiles = kit.files;
  if (process.execArgv.includes('--test') || !testFiles.includes(script)) return;
  const unit = kit.relative(script);
  let endedBySource = false;

  const { exit } = process;
  process.exit = (code) => {
    const [, caller = ''] = /(\/[^():]+):\d+:\d+\)?$/.exec(new Error().stack?.split('\n')[2] ?? '') ?? [];
    const path = kit.relative(decodeURI(caller.replace(/^\/+/, '/')));
    endedBySource ||=
      !/^\.\.|(^|\/)node_modules\//.test(path) && !testFiles.some((file) => kit.relative(file) === path);
    return exit(code);
  };
  process.on('exit', () => {
    try {
      kit.failEveryAssert();
      kit.observe({ kind: 'canary', unit, status: 'passed' });
    } catch {
      kit.observe({ kind: 'canary', unit, status: endedBySource ? 'missing' : 'failed' });
    }
  });
}

export const nodeScript: Runner = { name: 'node-script', canaryFiles: nodeTest.canaryFiles, preloads: [attach] };
