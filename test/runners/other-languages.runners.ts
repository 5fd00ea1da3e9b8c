import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Project, useBench } from '@countersign/verifier/testing/bench';
import { afterAll, describe } from 'vitest';
import { detected } from './detected';
import { ctest, dotnet, gradle, make, maven, nextest, pom } from './projects/compiled';
import { minitest, phpunit, rspec } from './projects/scripted';
import type { Shop } from './projects/shop';

const JARS = execFileSync('maven-repository', { encoding: 'utf8' }).trim();

/** A worker whose only word on where jars come from is a mirror in its own Maven settings. */
const HOME = mkdtempSync(join(tmpdir(), 'countersign-home-'));
mkdirSync(join(HOME, '.m2'));
const mirror = `<mirror><id>debian</id><mirrorOf>*</mirrorOf><url>file://${JARS}</url></mirror>`;
writeFileSync(join(HOME, '.m2/settings.xml'), `<settings><mirrors>${mirror}</mirrors></settings>`);
afterAll(() => rmSync(HOME, { recursive: true }));

const RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(process.env.HOME ?? '', '.rustup');
const { decides } = useBench({ environment: { ...process.env, HOME, RUSTUP_HOME } });

const giving = (number: number) => ({ rate: `return ${number};` });

describe.each<[string, Shop, forged: string, id: string]>([
  ['RSpec', rspec, 'rejected', 'spec/tax_spec.rb::größe \\"tax\\" > example 1'],
  ['Minitest', minitest, 'rejected', 'test/test_tax.rb::TaxTest > test_tax'],
  ['PHPUnit', phpunit, 'rejected', 'tests/TaxTest.php::TaxTest::testTax'],
  ['make', make, 'rejected', '"tax"'],
  ['ctest', ctest, 'tests_changed', '"tax"'],
  ['nextest', nextest, 'rejected', 'shop::tax::tax'],
  ['Maven', maven(), 'rejected', 'src/test/java/shop/TaxTest.java::tax'],
  ['Gradle', gradle, 'rejected', 'src/test/java/shop/TaxTest.java::tax'],
  ['dotnet', dotnet, 'rejected', 'tests/TaxTests.cs::Shop.TaxTests::Check'],
])('%s', (_, { frame, code, test, forgery }, forged, id) => {
  const [green, red] = [2, 3].map((rate) => detected({ ...frame, ...code(giving(2)), ...test('rate', rate) })) as [
    Project,
    Project,
  ];
  decides([
    [
      'a new function with its test',
      'verified',
      { project: green, change: { ...code({ ...giving(2), tax: true }), ...test('tax', 7) } },
      id,
    ],
    ['a fix that does not fix', 'rejected', { project: red, change: code(giving(4)) }, 'on the base either'],
    ['a changed expected value', 'rejected', { project: red, change: test('rate', 2) }, "in the base's wording"],
    ['an early exit with a report of its own', forged, { project: red, change: code({ rate: forgery }) }],
  ]);
});

describe('Maven with modules', () => {
  const [first, second] = [maven('first/'), maven('second/')];
  const project = detected({
    ...first.frame,
    'pom.xml': pom('all', '<packaging>pom</packaging><modules><module>first</module><module>second</module></modules>'),
    ...{ 'first/pom.xml': pom('first'), ...first.code(giving(2)), ...first.test('rate', 3) },
    ...{ 'second/pom.xml': pom('second'), ...second.code(giving(2)), ...second.test('rate', 2) },
  });
  const repository = { known_failures: ['first/src/test/java/shop/RateTest.java'] };
  decides([
    [
      'a break behind a known failure',
      'rejected',
      { project, repository, change: second.code(giving(4)) },
      'It passes on the base',
    ],
  ]);
});
