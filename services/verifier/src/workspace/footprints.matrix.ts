import { deserialize, serialize } from 'node:v8';
import type { ReadyStep } from '@countersign/proof/brief';
import { changeOf } from '@countersign/proof/describe-change';
import { readAmong } from '@countersign/proof/footprint';
import type { Run } from '@countersign/proof/runs';
import { expect, it, onTestFinished } from 'vitest';
import { listCommits, readContents, readySteps } from '../read-claim';
import { Workplace } from '../runs/workplace';
import { useBench } from '../testing/bench';
import { step } from '../testing/context';
import { dispatchOf } from '../testing/dispatch';
import { cargo, go, nodeTest, unittest } from '../testing/projects';
import type { Files } from '../testing/repository';

const { context } = useBench();

/** A file's text on the base and on the claim. */
type Changes = Record<string, [before: Files[string], after: Files[string]]>;
const EDITED: Changes[string] = ['old', 'new'];
const ADDED: Changes[string] = [null, 'new'];
const REMOVED: Changes[string] = ['old', null];
const edited = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, EDITED])) as Changes;

interface Scene {
  files: Files;
  /** The last is the step in question. */
  commands: string[];
  setup?: string;
  counts: Changes;
  passedOver?: Changes;
}

/** Runs the steps once on the base, and holds what that run may depend on against one claim that makes every change. */
async function expectCounted({ files, commands, setup, counts, passedOver }: Scene): Promise<Run> {
  const changes = Object.entries({ ...counts, ...passedOver });
  const side = (at: 0 | 1) => Object.fromEntries(changes.map(([path, texts]) => [path, texts[at]]));
  const repository = await context().repository({ ...files, ...side(0) });
  const claim = repository.claim(await repository.commit(side(1)), { setup });
  const { signal } = new AbortController();
  const source = await context().mirrors.open(claim, signal);
  onTestFinished(source.release);

  const commits = listCommits(source);
  const { edits, texts } = await readContents(commits);
  const change = changeOf(edits, commits, texts);
  const dispatch = dispatchOf(
    commands.map((command, at) => step(command, { name: `step-${at}` })),
    claim,
  );
  const steps = await readySteps(dispatch, change);
  const last = steps.at(-1) as ReadyStep;
  const place = new Workplace(context(), {
    signal,
    open: () => context().checkouts.create(source, source.base),
    files: async () => commits.base.tree,
  });
  const run = deserialize(
    serialize(await place.run(last, steps.slice(0, -1), {}).finally(() => place.dispose())),
  ) as Run;
  expect(run.failure, run.log).toBeUndefined();
  const counted = readAmong({ dispatch, steps, change }, last, run, [...edits.keys()]);
  expect(counted.sort()).toEqual(Object.keys(counts).sort());
  return run;
}

const shelves = { 'docs/index.md': 'Docs', '.github/workflows/release.yml': 'on: push', 'scripts/kept.sh': '' };
const aside: Changes = {
  ...edited('README.md', 'CHANGELOG.md', 'LICENSE', 'docs/guide.md', 'docs/über uns.md', '.github/workflows/ci.yml'),
  ...edited('scripts/release.sh', 'examples/demo.js'),
  'docs/new.md': ADDED,
  'docs/gone.md': REMOVED,
  '.github/workflows/new.yml': ADDED,
};

it("counts what Node's tests read, measure, list or have another program read, and nothing else", async () => {
  const test = `
    import { execSync } from 'node:child_process';
    import fs from 'node:fs';
    import { sizeOf } from './tools.js';
    // See LICENSE.
    fs.readFileSync(['man', 'ual'].join('') + '/usage' + '.m' + 'an');
    sizeOf('measured.bin');
    for (const { file } of JSON.parse(fs.readFileSync('limits.json'))) sizeOf(file);
    for (const name of fs.readdirSync(atob('cGFnZXM='))) sizeOf(atob('cGFnZXMv') + name);
    execSync('cat ' + atob('YnktY2hpbGQ='));
    fs.existsSync('notes/probed.rst');
    fs.writeFileSync(atob('b3V0cHV0'), 'rewritten');
    fs.readFileSync(atob('aGlkZGVu'));
    fs.utimesSync(atob('aGlkZGVu'), 1, 1);`;
  const { rewritten, footprint } = await expectCounted({
    files: {
      ...{
        ...nodeTest.files,
        ...nodeTest.source('ceil'),
        ...shelves,
        'test/reads.test.js': test,
        'pages/first.rst': '',
        'notes/kept.rst': '',
      },
      'test/tools.js': `import fs from 'node:fs';\nexport const sizeOf = (path) => fs.statSync(path).size;`,
      'limits.json': '[{ "file": "assets/large.bin" }]',
    },
    commands: ['node --test'],
    counts: {
      ...edited('manual/usage.man', 'measured.bin', 'assets/large.bin', 'pages/second.rst'),
      ...edited('by-child', 'output', 'hidden'),
      ...{ 'pages/new.rst': ADDED, 'pages/gone.rst': REMOVED, 'notes/probed.rst': ADDED, 'fresh/folder.md': ADDED },
      ...{ 'test/new.test.js': ADDED, '.babelrc': ADDED, 'scripts/gone.sh': REMOVED, '.gitattributes': ['#', '##'] },
      ...{ emptied: ['old', ''], mode: ['old', '#!new'], link: [{ link: 'hidden' }, { link: 'output' }] },
    },
    passedOver: aside,
  });
  expect([rewritten, footprint?.history]).toEqual([['output'], false]);
});

it("tells a Python test's listing from its runner's, and counts what an earlier step and the set-up read", async () => {
  const test = `import os, pathlib, unittest
class Pages(unittest.TestCase):
    def test_pages(self):
        self.assertTrue(list(pathlib.Path(bytes.fromhex("7061676573").decode()).iterdir()))
def unused():
    return os.walk(".")`;
  await expectCounted({
    files: {
      ...unittest.files,
      ...unittest.source('ceil'),
      ...shelves,
      'tests/test_pages.py': test,
      'pages/first.rst': '',
      'tests/a.rst': '',
    },
    setup: 'mkdir build && cp "$(echo aW5wdXQ= | base64 -d)" build',
    commands: ['cat "$(echo ZWFybGllcg== | base64 -d)"', unittest.command],
    counts: { ...edited('input', 'earlier'), 'pages/new.rst': ADDED, 'unittest.py': ADDED, 'conftest.py': ADDED },
    passedOver: aside,
  });
});

it('counts every new name that a plain command may have listed, and what it only measures', () =>
  expectCounted({
    files: shelves,
    commands: ['test "$(stat -c %s NEWS)" -lt 9 && test "$(ls -R | grep -c .)" -lt 99'],
    counts: { ...edited('NEWS', 'docs/guide.md'), 'docs/new.md': ADDED, 'docs/gone.md': REMOVED },
    passedOver: edited('.github/workflows/ci.yml'),
  }));

it.each([
  ['a step', { commands: ['git log -1'] }],
  ['the set-up', { commands: ['true'], setup: 'git log -1' }],
])("counts every change once %s has read git's history", async (_who, scene) => {
  const { footprint } = await expectCounted({ files: shelves, ...scene, counts: aside });
  expect(footprint?.history).toBe(true);
});

it('counts what Go embeds', () =>
  expectCounted({
    files: {
      ...{ ...go.files, ...go.source('ceil'), ...shelves, 'texts/first.txt': '' },
      'texts.go': 'package postage\nimport "embed"\n//go:embed texts\nvar Texts embed.FS\n',
    },
    commands: [go.command],
    counts: { 'texts/second.txt': EDITED, 'texts/new.txt': ADDED, 'new.go': ADDED, 'include/rates.h': EDITED },
    passedOver: edited('README.md', 'docs/guide.md', 'scripts/release.sh'),
  }));

it('counts what Rust includes, also where the set-up has built it already', () =>
  expectCounted({
    files: {
      ...cargo.files,
      ...shelves,
      ...cargo.source('ceil', 'pub const A: &str = include_str!(concat!("../READ", "ME"));'),
    },
    setup: 'cargo test --no-run',
    commands: ['cargo test --test rates'],
    counts: { README: EDITED, 'src/main.rs': ADDED },
    passedOver: edited('CHANGELOG.md', 'docs/guide.md', 'scripts/release.sh'),
  }));
