import { expect, it } from 'vitest';
import { Step } from './step';

const mistakeIn = (command: string) => Step.safeParse({ type: 'command', command }).error?.issues[0]?.message;

it.each([
  ['! grep -q secret log\ntest -f out', 1],
  ['make\n\n# no leak\n! cat log | grep -q secret\r\necho done\n', 4],
])('refuses %j, of which bash would ignore a line', (command, line) => {
  expect(mistakeIn(command)).toContain(`line ${line} starts with "!"`);
});

it.each([
  '! grep -q secret log',
  'make\n! grep -q secret log\n# the end\n',
  '! grep -q secret log || exit 1\ntest -f out',
  '! grep -q secret log &&\n  test -f out',
  '! grep -q secret \\\n  log',
  'find . \\\n! -name log\necho done',
  'if test -f log; then\n! grep -q secret log\nfi',
  '! grep -q secret log\nexit $?',
  'cat > .gitignore <<END\n! kept\nEND',
])('takes %j', (command) => expect(mistakeIn(command)).toBeUndefined());
