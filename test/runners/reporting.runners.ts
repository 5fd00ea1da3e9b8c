import { execFileSync } from 'node:child_process';
import { expectUnseen, useObserver } from '@countersign/verifier/runners/testing/observer';
import { expect, it, vi } from 'vitest';
import { gradle } from './projects/compiled';
import { minitest, phpunit, rspec } from './projects/scripted';
import type { Shop } from './projects/shop';

vi.setConfig({ testTimeout: 240_000 });
const JARS = execFileSync('maven-repository', { encoding: 'utf8' }).trim();
const run = useObserver();

/** The test of `rate` fails, and that of `tax` passes. */
const filesOf = ({ frame, code, test }: Shop) =>
  ({ ...frame, ...code({ rate: 'return 2;', tax: true }), ...test('rate', 3), ...test('tax', 7) }) as Record<
    string,
    string
  >;

it.each([
  ['rspec --no-fail-fast --order defined', rspec],
  ['rake test TESTOPTS=--seed=1', minitest],
  ['phpunit --bootstrap src/Prices.php', phpunit],
])('`%s` ends and prints as it does without probes', async (command, shop) => {
  const { tests } = await expectUnseen(run, { files: filesOf(shop), command: `${command} 2>/dev/null | tr -d 0-9` });
  expect(Object.values(tests).sort()).toEqual(['failed', 'passed']);
});

it.each([
  ['rspec', rspec, 'spec/tax_spec.rb'],
  ['phpunit --bootstrap src/Prices.php', phpunit, 'tests/TaxTest.php'],
])('`%s` runs only the chosen file, and nothing for one that is no test', async (command, shop, unit) => {
  const project = { files: filesOf(shop), command };
  const { tests, timed } = await run(project, { only: [{ unit }] });
  expect([Object.values(tests), timed]).toEqual([['passed'], [unit]]);
  expect((await run(project, { only: [{ unit: 'tests/rates.json' }], mayMiss: true })).tests).toEqual({});
});

it('leaves PHPUnit the report that the project asks for, and counts its tests once', async () => {
  const files = {
    ...filesOf(phpunit),
    'phpunit.xml': '<phpunit><logging><junit outputFile="build/junit.xml"/></logging></phpunit>',
  };
  const command = 'phpunit --bootstrap src/Prices.php tests; grep -c "<testcase" build/junit.xml';
  const { tests, stdout } = await run({ files, command, report: 'build/junit.xml' });
  expect([Object.values(tests), stdout.at(-2)]).toEqual([['failed', 'passed'], '2']);
});

it('hears nothing from a runner that a test starts, nor from a report that it writes', async () => {
  const inner = { 'inner/fixture_spec.rb': "RSpec.describe('inner') { it('fails') { raise } }\n" };
  const outer = `RSpec.describe('outer') do it('starts') { system('rspec inner'); File.write('a.xml', '<testcase name="b"/>') } end\n`;
  const { tests } = await run({ files: { ...inner, 'spec/outer_spec.rb': outer }, command: 'rspec' });
  expect(tests).toEqual({ 'spec/outer_spec.rb::outer > starts': 'passed' });
});

it("runs Gradle's tests again when they are up to date, and those behind a failure", async () => {
  const { frame, code, test } = gradle;
  const build = `plugins { id 'java' }\ndependencies { testImplementation fileTree('${JARS}/../java') { include 'junit4.jar', 'hamcrest.jar' } }\n`;
  const project = (name: string, rate: number) =>
    Object.entries({ 'build.gradle': build, ...code({ rate: 'return 2;' }), ...test('rate', rate) }).map(
      ([path, text]) => [`${name}/${path}`, text],
    );
  const { tests, exitCode, log } = await run({
    files: {
      ...frame,
      'settings.gradle': "include 'a', 'b'\n",
      ...Object.fromEntries([...project('a', 3), ...project('b', 2)]),
    },
    setup: 'gradle --no-daemon --offline :b:test',
    command: 'gradle --no-daemon --offline --no-configuration-cache test',
  });
  expect({ tests, exitCode }, log).toEqual({
    tests: {
      'a/src/test/java/shop/RateTest.java::rate': 'failed',
      'b/src/test/java/shop/RateTest.java::rate': 'passed',
    },
    exitCode: 1,
  });
});
