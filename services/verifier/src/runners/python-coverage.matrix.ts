import { dirname, join } from 'node:path';
import { locate, privateCommands } from '@countersign/local/provide';
import { describe, expect, it, vi } from 'vitest';
import { pythonRunners } from '../../../../scripts/test-programs';
import { labelledSpots } from './testing/labelled-spots';
import { expectUnseen, useObserver } from './testing/observer';

vi.setConfig({ testTimeout: 240_000 });
const python = join(locate(pythonRunners) ?? privateCommands(pythonRunners), 'python3');
const run = useObserver([dirname(privateCommands(pythonRunners))]);

const [first, second] = ['test_first.py', 'test_second.py'];
const head =
  'import multiprocessing, signal, subprocess, sys, threading, unittest, shop\nclass Shop(unittest.TestCase):';
const spots = labelledSpots({
  'shop.py': `import os
def loading(): «loading|return 1»
def shared(kilos):
    «shared!if kilos:
        «never|return 1»»
def threaded(): «threaded|return 1»
def forked(): «forked|os._exit(0)»
loading()`,
  'tool.py': `import os, signal, time
def main():
    «child|os.kill(os.getpid(), signal.SIGINT)»
    time.sleep(60)
signal.signal(signal.SIGINT, signal.default_int_handler)
main()`,
  'inner.py': `${head}\n    def test_inner(self): shop.threaded()`,
  [first]: `${head}
    def test_thread(self):
        shop.shared(0)
        thread = threading.Thread(target=shop.threaded); thread.start(); thread.join()
    def test_runner(self):
        unittest.defaultTestLoader.loadTestsFromName("inner").run(unittest.TestResult())
        subprocess.run([sys.executable, "-m", "unittest", "inner"], capture_output=True, check=True)`,
  [second]: `${head}
    def test_children(self):
        shop.shared(0)
        shop.os.fork() or shop.forked()
        shop.os.wait()
        ended = subprocess.run([sys.executable, "tool.py"], env={}, capture_output=True, text=True)
        self.assertEqual((ended.returncode, ended.stderr.count("File ")), (-signal.SIGINT, 2), ended.stderr)`,
  'manage.py': `import sys\nfrom django.conf import settings\nfrom django.core.management import execute_from_command_line\nsettings.configure()\nexecute_from_command_line(sys.argv)`,
});
const RAN = {
  // The runner that a test starts loads the module again.
  loading: ['', first],
  shared: [first, second],
  never: [],
  threaded: [first],
  forked: [second],
  child: [second],
};

describe('Python’s spots', () => {
  it.each(['-m pytest -n 2', 'manage.py test --parallel 2'])(
    'are put down to the file whose tests, threads and children ran them, under %s',
    async (command) => {
      const seen = await run({ files: spots.files, command: `${python} ${command}` }, { watch: spots.watch });
      expect([seen.exitCode, spots.ran(seen)], seen.log).toEqual([0, RAN]);
    },
  );

  it.each([
    `${python} -m pytest --cov=shop --cov-branch --cov-report=term-missing --cov-fail-under=100`,
    `${python} -m coverage run --branch --include=shop.py -m unittest; ${python} -m coverage report -m`,
  ])('leave the project’s own coverage as it is, under %s', async (command) => {
    const seen = await expectUnseen(run, { files: spots.files, command }, spots.watch);
    expect(seen.stdout).toMatch(/shop\.py .*\d+%/);
    expect(spots.ran(seen), seen.log).toEqual(RAN);
  });

  it('are put down to no file when a fixture that files share runs them', async () => {
    const conftest = `import pytest, shop\n@pytest.fixture(scope="session", autouse=True)\ndef once(): shop.shared(1)`;
    const files = { ...spots.files, 'conftest.py': conftest };
    const seen = await run({ files, command: `${python} -m pytest ${first} -k thread` }, { watch: spots.watch });
    expect(spots.ran(seen), seen.log).toMatchObject({ never: [''], shared: ['', first] });
  });
});

describe.each(['pytest', 'unittest'])('a short run of %s', (runner) => {
  const tests = (...bodies: string[]) =>
    [head, ...bodies.map((body, at) => `    def test_${at}(self): ${body}`)].join('\n');
  const files = {
    'shop.py': '',
    'test_broken.py': 'import missing',
    [first]: tests('pass', 'self.fail()', 'self.fail()'),
    [second]: tests('pass', 'pass'),
  };
  const project = { files, command: `${python} -m ${runner}` };

  it('has only the named tests, and all of a file in which a name is not found', async () => {
    const only = [
      { unit: first, name: 'Shop::test_2' },
      { unit: second, name: 'Shop::test_…' },
    ];
    const { tests, broken } = await run(project, { only, byName: true });
    expect([tests, broken]).toEqual([
      {
        [`${first}::Shop::test_2`]: 'failed',
        [`${second}::Shop::test_0`]: 'passed',
        [`${second}::Shop::test_1`]: 'passed',
      },
      [],
    ]);
  });

  it('ends with the first test that fails', async () => {
    const seen = await run(project, { only: [{ unit: first }, { unit: second }], bail: true });
    expect([seen.tests, seen.unfinished]).toEqual([
      { [`${first}::Shop::test_0`]: 'passed', [`${first}::Shop::test_1`]: 'failed' },
      [],
    ]);
    expect(seen.exitCode).not.toBe(0);
  });
});

it('reports the failure at which xdist is stopped', async () => {
  const files = { [first]: 'def test_0(): assert False\ndef test_1(): pass' };
  const seen = await run({ files, command: `${python} -m pytest -n 1` }, { only: [{ unit: first }], bail: true });
  expect([seen.tests[`${first}::test_0`], seen.unfinished]).toEqual(['failed', []]);
});
