import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { failingEarly } from './failing-early';

const run = async (script: string) =>
  spawnSync('bash', ['--norc', '-o', 'pipefail', '-c', await failingEarly(script)], { encoding: 'utf8' });

it.each([
  '(exit 3)\necho on',
  '(exit 3) && true\necho on',
  '(exit 3) && true; echo on',
  'true && (exit 3) && true # why\n\n# next\necho on',
  '(exit 3) &&\n  true > /dev/null\necho on',
  'false || (exit 3) && true\necho on',
  '(exit 3) | cat && true\necho on',
  '(exit 3) && cat <<END\ntext\nEND\necho on',
  '(exit 3) <<END && true\ntext\nEND\necho on',
  'for n in 3 0; do (exit $n) && true; done',
  'if true; then\n  (exit 3) && true\nfi\necho on',
  'if false; then :; elif true; then (exit 3) && true; fi; echo on',
  'if false; then :; else (exit 3) && true; fi; echo on',
  'case a in a) (exit 3) && true ;; esac; echo on',
  'case a in\n  a) (exit 3) && true\nesac\necho on',
  '{ (exit 3) && true; }\necho on',
  '( (exit 3) && true; echo on )',
  'f() { (exit 3) && true; echo on; }\nf',
  'echo a | while read a; do (exit 3) && true; echo on; done',
  'set +e\nfalse && true\nset -e\n(exit 3) && true\necho on',
  'true | true | true\n(exit 3) && true > /dev/null\necho on',
  '(exit 3) && true | true | true # why\ntrue && echo on',
  '(exit 3) && true\n\\echo on',
  '(exit 3) && echo == Tests ==\necho on',
  '(exit 3) && true\nA=1 "echo" on',
])('ends %j at the failure, with its code', async (script) => {
  expect(await run(script)).toMatchObject({ status: 3, stdout: '', stderr: '' });
});

it.each([
  '! true\necho on',
  '! { true; }\necho on',
  '! echo a | grep -q a; echo on',
  'false || ! true\necho on',
  'true && ! true\necho on',
])('ends %j at the negation', async (script) =>
  expect(await run(script)).toMatchObject({ status: 1, stdout: '', stderr: '' }),
);

it.each([
  'true && true\n! false\necho on',
  'false; echo on',
  'set +e\nfalse && true\n! true\necho on',
  'set +e\n(exit 3) && true\n[ $? = 3 ] && echo on',
  'true && (exit 3); [ $? = 3 ] && echo on',
  'false && true || true\necho on',
  'if false && true; then exit 1; fi\necho on',
  'while ! true; do exit 1; done\necho on',
  'f() { false && true; echo on; }\nf || exit 1',
  'false && exit 1\nfalse && { echo bad; exit 1; }\necho on',
  'for n in 1 0; do (exit $n) && break; done\necho on',
  'false && true &\necho on',
  'a=$(false && true; echo on)\necho $a',
  'cat <<END | tail -1\nfalse && true\non\nEND',
  'a="false && true\non"\necho "$a" | tail -1',
  '#!/bin/bash\n(( 1 && 1 ))\necho on',
])('lets %j go on', async (script) => {
  expect(await run(script)).toMatchObject({ status: 0, stdout: 'on\n', stderr: '' });
});

it('keeps the numbers of lines', async () => {
  expect((await run('true && true\n! false\nno-such-program')).stderr).toContain('line 3: no-such-program');
});
