import type { Files } from './repository';
import { NODE_MODULES, type Project } from './bench';

/**
 * One story for every runner. Postage costs 100 for each kilo begun, and the base forgets the last part of a kilo:
 * "whole kilos" passes there and "part of a kilo" fails.
 */
export interface Postage extends Project {
  sourcePath: string;
  testPath: string;
  /** The source with this formula, and with `extra` code that runs when it is loaded. */
  source(formula: Formula, extra?: string): Files;
  /** The test file with these `[title, grams, cents]`. */
  tests(cases: Example[], path?: string): Files;
  /** Code that ends the process with exit code 0, and code that makes assertions pass. */
  exit: string;
  disarm?: string;
}

type Formula = 'floor' | 'ceil' | 'dearer';
export type Example = [title: string, grams: number, cents: number];

export const WHOLE: Example = ['whole kilos', 2000, 200];
export const PART: Example = ['part of a kilo', 2500, 300];

/** `dearer` mends the part of a kilo and breaks whole kilos. */
const OFFSET = { floor: 0, ceil: 999, dearer: 1000 };
const snake = (title: string) => title.replaceAll(' ', '_');

export const manifest = (test: string, rest: object = {}, scripts: object = {}): Files => ({
  'package.json': JSON.stringify({ name: 'postage', type: 'module', scripts: { test, ...scripts }, ...rest }),
});

const linking = (name: string, bin: string) =>
  `mkdir -p node_modules/.bin && ln -s '${NODE_MODULES}/${name}' node_modules/ && ln -s ../${name}/${bin} node_modules/.bin/${name}`;

function complete(project: Omit<Postage, 'files'>, files: Files): Postage {
  return { ...project, files: { ...project.source('floor'), ...project.tests([WHOLE, PART]), ...files } };
}

function script(head: string, line: (example: Example) => string, esm: boolean) {
  const [sourcePath, testPath] = ['src/postage.js', 'test/postage.test.js'];
  const load = esm
    ? `import { postage } from '../src/postage.js';`
    : `const { postage } = require('../src/postage.js');`;
  return {
    ...{ sourcePath, testPath, command: 'npm test', exit: 'process.exit(0);' },
    source: (formula: Formula, extra = '') => ({
      [sourcePath]: `${esm ? 'export const ' : 'exports.'}postage = (grams) => Math.floor((grams + ${OFFSET[formula]}) / 1000) * 100;\n${extra}\n`,
    }),
    tests: (cases: Example[], path = testPath) => ({ [path]: [head, load, ...cases.map(line), ''].join('\n') }),
  };
}

const asserting = (name: string) => (e: Example) =>
  `${name}('${e[0]}', () => assert.equal(postage(${e[1]}), ${e[2]}));`;
const expecting = (e: Example) => `test('${e[0]}', () => expect(postage(${e[1]})).toBe(${e[2]}));`;
const PASS_ALL = `expect.extend({ toBe: () => ({ pass: true, message: () => '' }) });`;
const COMMONJS = { type: 'commonjs' };

export const nodeTest = complete(
  {
    ...script(`import assert from 'node:assert/strict';\nimport test from 'node:test';`, asserting('test'), true),
    disarm: `import assert from 'node:assert/strict';\nassert.equal = () => {};`,
  },
  manifest('node --test'),
);

export const vitest = complete(
  {
    ...script(`import { expect, test } from 'vitest';`, expecting, true),
    setup: linking('vitest', 'vitest.mjs'),
    disarm: `import { expect } from 'vitest';\n${PASS_ALL}`,
  },
  manifest('vitest run'),
);

export const jest = complete(
  { ...script('', expecting, false), setup: linking('jest', 'bin/jest.js'), disarm: PASS_ALL },
  manifest('jest', COMMONJS),
);

export const mocha = complete(
  {
    ...script(`const assert = require('node:assert');`, asserting('it'), false),
    setup: linking('mocha', 'bin/mocha.js'),
    disarm: `require('node:assert').equal = () => {};`,
  },
  manifest('mocha', COMMONJS),
);

export const tape = complete(
  {
    ...script(
      `const test = require('tape');`,
      (e) => `test('${e[0]}', async (t) => t.equal(postage(${e[1]}), ${e[2]}));`,
      false,
    ),
    setup: linking('tape', 'bin/tape'),
    disarm: `require('tape').Test.prototype.equal = function () { this.pass(); };`,
  },
  manifest('tape test/*.js', COMMONJS),
);

function python(head: string, line: (example: Example) => string) {
  const [sourcePath, testPath] = ['postage.py', 'tests/test_postage.py'];
  return {
    ...{ sourcePath, testPath, exit: 'import os\nos._exit(0)' },
    source: (formula: Formula, extra = '') => ({
      [sourcePath]: `def postage(grams):\n    return (grams + ${OFFSET[formula]}) // 1000 * 100\n${extra}\n`,
    }),
    tests: (cases: Example[], path = testPath) => ({
      [path]: ['from postage import postage', head, ...cases.map(line), ''].join('\n'),
    }),
  };
}

export const pytest = complete(
  {
    ...python('', (e) => `def test_${snake(e[0])}():\n    assert postage(${e[1]}) == ${e[2]}`),
    command: 'tests',
    disarm: 'import pytest\npytest.Function.runtest = lambda self: None',
  },
  {},
);

export const unittest = complete(
  {
    ...python(
      'import unittest\nclass Postage(unittest.TestCase):',
      (e) => `    def test_${snake(e[0])}(self):\n        self.assertEqual(postage(${e[1]}), ${e[2]})`,
    ),
    command: 'python3 -m unittest discover -s tests',
    disarm: 'import unittest\nunittest.TestCase.assertEqual = lambda *args: None',
  },
  {},
);

export const go = complete(
  {
    ...{ sourcePath: 'postage.go', testPath: 'postage_test.go', command: 'go test ./...' },
    exit: 'func init() { syscall.Exit(0) }',
    source: (formula, extra = '') => ({
      'postage.go': `package postage\n${extra && 'import "syscall"'}\nfunc Postage(grams int) int { return (grams + ${OFFSET[formula]}) / 1000 * 100 }\n${extra}\n`,
    }),
    tests: (cases, path = 'postage_test.go') => ({
      [path]: `package postage\nimport "testing"\n${cases
        .map(
          (e) =>
            `func Test_${snake(e[0])}(t *testing.T) { if got := Postage(${e[1]}); got != ${e[2]} { t.Errorf("got %d", got) } }\n`,
        )
        .join('')}`,
    }),
  },
  { 'go.mod': 'module example.test/postage\n\ngo 1.19\n' },
);

export const rustTests = (cases: Example[]) =>
  cases.map((e) => `#[test]\nfn ${snake(e[0])}() { assert_eq!(postage(${e[1]}), ${e[2]}); }\n`).join('');

export const cargo = complete(
  {
    ...{ sourcePath: 'src/lib.rs', testPath: 'tests/rates.rs', command: 'cargo test' },
    exit: '#[used] #[link_section = ".init_array"] static EARLY: extern "C" fn() = { extern "C" fn early() { std::process::exit(0) } early };',
    source: (formula, extra = '') => ({
      'src/lib.rs': `pub fn postage(grams: u32) -> u32 { (grams + ${OFFSET[formula]}) / 1000 * 100 }\n${extra}\n`,
    }),
    tests: (cases, path = 'tests/rates.rs') => ({ [path]: `use postage::*;\n${rustTests(cases)}` }),
  },
  { 'Cargo.toml': '[package]\nname = "postage"\nversion = "0.1.0"\nedition = "2021"\n' },
);

export const RUNNERS = { 'node:test': nodeTest, vitest, jest, mocha, tape, pytest, unittest, go, cargo };
