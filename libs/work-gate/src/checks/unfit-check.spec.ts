import { expect, it } from 'vitest';
import { unfitCheck } from './unfit-check';

it.each([
  'echo a; echo b',
  '/bin/true',
  'npm --version',
  "sh -c 'npm test || true'",
  'npm test || true && echo ok',
  'npm test ||true # fine',
  'npm test || { echo failed; }',
  'npm test; ls',
  'npm test\r\necho done',
  'npm test &',
  '\u200becho ok | cat',
])('%j cannot fail', (check) => expect(unfitCheck(check, 'checks')).toMatchObject([{ code: 'check_cannot_fail' }]));

it.each([
  'npm test || (echo failed; exit 1)',
  'npm test; exit $?',
  'set -e; npm test; echo done',
  'npm test && echo ok',
  'echo 1+1 | bc | grep -q 2',
  'grep -q "a; true" src/a.ts',
  'sleep 2 && curl -f localhost:3000',
  'ls dist/app.js',
  './bin/shop --version',
])('%j can', (check) => expect(unfitCheck(check, 'checks')).toEqual([]));
