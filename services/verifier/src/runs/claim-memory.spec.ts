import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BASE_RUN_SECONDS } from '@countersign/contracts/base-run';
import type { ReadyStep } from '@countersign/proof/brief';
import { type Observation, toReport } from '@countersign/proof/report';
import type { Run, RunOptions } from '@countersign/proof/runs';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { DEFAULT_LIMITS } from '@countersign/sandbox/settings';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import type { ClaimEnvironment } from '../environment/claim-environment';
import { step, tempFolder } from '../testing/context';
import { dispatchOf } from '../testing/dispatch';
import type { Source } from '../workspace/mirrors';
import { BaseRuns, type RunStore } from './base-runs';
import { ClaimMemory } from './claim-memory';
import { machineDigest } from './machine-digest';
import { RunsOnDisk } from './runs-on-disk';

let folder: string;
beforeEach(async () => void (folder = await tempFolder()));
afterEach(() => (vi.useRealTimers(), removeTree(folder)));

const onDisk = () => readdirSync(join(folder, 'runs'));
const startWorker = async (machine = 'node 22', ...first: RunStore[]) =>
  new BaseRuns([...first, await RunsOnDisk.open(join(folder, 'runs'), folder)], () => machine);

const suite = step('npm test', { type: 'test' });
const test = (status: 'passed' | 'failed', message?: string): Observation[] => [
  { kind: 'test', unit: 'cart.test.js', name: 'adds', status, message },
];
const runOf = (fields: Partial<Run> = {}) =>
  ({
    report: toReport(test('passed')),
    footprint: { history: false },
    log: 'the original',
    ...fields,
  }) as Run;

interface Scene extends RunOptions {
  /** A tree, then what tells the commit from others of that tree. */
  commit?: `${string}/${string}`;
  /** The run is of the last. */
  steps?: ReadyStep[];
  inputs?: unknown[];
  lent?: string[];
  known_failures?: string[];
  isClaim?: boolean;
  /** The job's base. Only `main` has descendants, and every other base is one. */
  base?: string;
  bundled?: boolean;
}

function on(runs: BaseRuns, scene: Scene = {}) {
  const { commit = 'tree/first', steps = [suite], inputs = [], lent = [], known_failures, isClaim = false } = scene;
  const { base = 'main', bundled } = scene;
  const mirror = { mergeBase: async () => 'main' };
  const parts = [{ path: '', tree: commit.split('/')[0], large: [], mirror }];
  const source = { base, whole: () => ({ parts, digest: commit }) } as unknown as Source;
  const environment = { inputs, lent: { files: new Map(lent.map((path) => [path, {}])) } } as ClaimEnvironment;
  const repository = { name: 'shop', url: '/shop', protect: [], known_failures };
  const brief = { steps, dispatch: dispatchOf(steps, { commit: `claim on ${commit}`, repository, bundled }) };
  const memory = new ClaimMemory(runs, brief, source, environment, new AbortController().signal);
  const version = { key: commit, title: '', commit, overlays: [], isClaim };
  const request = { ...scene, key: '', step: steps.at(-1)!, version };
  return {
    recall: () => memory.recall(request),
    remember: (run = runOf()) => (memory.remember(request, run), runs.flush()),
  };
}

describe('a claim’s run', () => {
  it('serves another commit of its tree as the base, under any name of the step and after a restart', async () => {
    await on(await startWorker(), { isClaim: true }).remember();
    const renamed = { of_repository: true, must_pass: ['adds'], ...suite, name: 'suite' };
    const found = await on(await startWorker(), { commit: 'tree/squashed', base: 'merged', steps: [renamed] }).recall();
    expect(found).toMatchObject({ ...runOf(), remembered: true, madeAt: expect.any(Number) });
  });

  it.each<[string, Scene]>([
    ['a base with other files, as after it was rejected', { commit: 'other/first' }],
    ['a claim of the same files', { isClaim: true }],
    ['another set-up or variable', { inputs: [{ TZ: 'UTC' }] }],
    ['another command', { steps: [{ ...suite, command: 'npm test -- a' }] }],
    ['another timeout', { steps: [{ ...suite, timeout: 5 }] }],
    ['a step that lays in files', { steps: [{ ...suite, files: { 'a.test.js': '' } }] }],
    ['a step after a build', { steps: [step('make'), suite] }],
    ['a step after tests that may have left anything', { steps: [step('./evil', { type: 'test' }), suite] }],
    ['a run without the probes', { without: 'probes' }],
    ['a second try', { attempt: 1 }],
  ])('does not serve %s', async (_, scene) => {
    const runs = await startWorker();
    await on(runs, { isClaim: true }).remember();
    expect(await on(runs, scene).recall()).toBeUndefined();
  });

  it('does not serve a base that has not accepted the one that it was made on', async () => {
    const runs = await startWorker();
    await on(runs, { base: 'poisoned', isClaim: true }).remember();
    expect([await on(runs).recall(), await on(runs, { bundled: true }).recall()]).toEqual([undefined, undefined]);
  });

  it('serves a hook’s next turn, and reaches no other task by way of that', async () => {
    const runs = await startWorker();
    await on(runs, { base: 'last turn', bundled: true, isClaim: true }).remember();
    const found = await on(runs, { bundled: true }).recall();
    expect([found?.log, await on(runs).recall()]).toEqual(['the original', undefined]);
    await on(runs, { commit: 'docs/first', bundled: true, isClaim: true }).remember({ ...found! });
    expect(await on(runs, { commit: 'docs/first', bundled: true }).recall()).toBeDefined();
    expect(await on(runs, { commit: 'docs/first' }).recall()).toBeUndefined();
  });

  it('does not serve other toolchains', async () => {
    await on(await startWorker()).remember();
    expect(await on(await startWorker('node 24')).recall()).toBeUndefined();
  });

  it.each<[string, Partial<Run>]>([
    ['read git’s history', { footprint: { ...runOf().footprint!, history: true } }],
    ['may have', { footprint: undefined }],
  ])('serves only its own commit if it %s', async (_, fields) => {
    const runs = await startWorker();
    await on(runs).remember(runOf(fields));
    expect(await on(runs, { commit: 'tree/reworded' }).recall()).toBeUndefined();
    expect(await on(runs).recall()).toBeDefined();
  });

  it('serves no other claim if its step names the commit', async () => {
    const [runs, steps] = [await startWorker(), [step('./deployed {{commit}}')]];
    await on(runs, { steps }).remember();
    expect(await on(runs, { steps, commit: 'tree/second' }).recall()).toBeUndefined();
  });

  it('gives way to the one that had to be made without coverage', async () => {
    const runs = await startWorker();
    await on(runs).remember(runOf({ log: 'upset' }));
    await on(runs, { without: 'coverage' }).remember();
    expect((await on(runs).recall())?.log).toBe('the original');
  });

  it('expires, and takes along what was put together from it', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    const runs = await startWorker();
    await on(runs).remember();
    vi.advanceTimersByTime(BASE_RUN_SECONDS * 1000 - 1);
    await on(runs, { commit: 'docs/first' }).remember({ ...(await on(runs).recall())! });
    const recallBoth = () => Promise.all([on(runs).recall(), on(runs, { commit: 'docs/first' }).recall()]);
    expect(await recallBoth()).not.toContain(undefined);
    vi.advanceTimersByTime(1);
    expect(await recallBoth()).toEqual([undefined, undefined]);
  });
});

describe('the disk', () => {
  const lacking: Partial<Run> = { failure: 'exit', report: toReport(test('failed', "No module named 'yaml'")) };

  it.each<[string, Scene, Partial<Run>?]>([
    ['a hidden step', { steps: [{ ...suite, hidden: true }] }],
    ['a step that borrows a variable', { steps: [{ ...suite, env: ['TOKEN'] }] }],
    ['a step that follows one', { steps: [step('./log-in', { env: ['TOKEN'] }), suite] }],
    ['a repository that lends files', { lent: ['.env'] }],
    ['a step that was cut off', {}, { failure: 'cut off' }],
    ['a test that lacks a package', {}, lacking],
  ])('gets no run of %s', async (_, scene, fields) => {
    const runs = await startWorker();
    await on(runs, scene).remember(runOf(fields));
    expect([onDisk(), (await on(runs, scene).recall())?.log]).toEqual([[], 'the original']);
  });

  it('gets one whose failures are known, or the code’s own', async () => {
    const runs = await startWorker();
    await on(runs, { known_failures: ['adds'] }).remember(runOf(lacking));
    await on(runs, { commit: 'red/first' }).remember(runOf({ ...lacking, report: toReport(test('failed', '6 != 5')) }));
    expect(onDisk()).toHaveLength(2);
  });

  it('costs only time when it is damaged, as does a store that is down', async () => {
    const down = { read: () => Promise.reject(new Error('down')), write: () => Promise.reject(new Error('down')) };
    await on(await startWorker(undefined, down)).remember();
    expect(await on(await startWorker(undefined, down)).recall()).toBeDefined();
    writeFileSync(join(folder, 'runs', onDisk()[0]!), 'torn');
    expect(await on(await startWorker()).recall()).toBeUndefined();
  });

  it('loses the least recently used first', async () => {
    const disk = await RunsOnDisk.open(join(folder, 'runs'), folder, 25);
    for (const key of ['a', 'b']) await disk.write(key, Buffer.alloc(10));
    await disk.read(['a']);
    await disk.write('c', Buffer.alloc(10));
    expect(onDisk().sort()).toEqual(['a', 'c']);
  });
});

it('takes a machine for another once a program is added or replaced', () => {
  const bin = join(folder, 'bin');
  mkdirSync(bin);
  const digest = () => machineDigest({ toolchains: { env: { PATH: bin }, paths: [] }, limits: DEFAULT_LIMITS });
  const after = (text: string) => (writeFileSync(join(bin, 'python3'), text), digest());
  const digests = [digest(), after('3.9'), after('3.13')];
  expect([new Set(digests).size, digest()]).toEqual([3, digests[2]]);
});
