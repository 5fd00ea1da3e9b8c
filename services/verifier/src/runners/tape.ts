import type { ProbeKit, Runner } from './runner';

type TapeTest = NodeJS.EventEmitter & Record<string, (...args: unknown[]) => void>;

/** Its results are read from the TAP that it prints. This adds a canary, outside that stream, once the tests are done. */
function attach(kit: ProbeKit): void {
  process.on('exit', () => {
    const path = Object.keys(kit.load.cache).find((loaded) => loaded.endsWith('/tape/lib/test.js'));
    if (!path) return;
    const test = new (kit.load(path) as new (name: string, body: () => void) => TapeTest)(kit.canary, () => {});
    let failures = 0;
    test.on('result', ({ ok }: { ok: boolean }) => (failures += Number(!ok)));
    const unequal = ['equal', 'equals', 'strictEqual', 'is', 'deepEqual', 'same', 'looseEqual'];
    for (const method of unequal) test[method]?.(1, 2);
    test.notEqual?.(1, 1);
    test.ok?.(false);
    test.notOk?.(true);
    kit.observe({ kind: 'canary', unit: 'tape', status: failures === unequal.length + 3 ? 'failed' : 'passed' });
  });
}

export const tape: Runner = { name: 'tape', preloads: [attach] };
