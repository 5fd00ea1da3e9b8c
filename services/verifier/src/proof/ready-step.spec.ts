import { expect, it } from 'vitest';
import { step } from '../testing/context';
import { asTestIfItIsOne } from './ready-step';

it.each([
  'npm test',
  'pnpm run test -- a',
  'CI=1 python3 -m pytest -q tests',
  'node --no-warnings --test',
  'node --import tsx --test',
  'npx tape test/*.js',
  'go test ./...',
  'cd web && npm test 2>&1',
  'npm run build && npm test',
  'pytest 2>&1 | tail -5',
  'npm run build\n# the suite\nnpm test\n',
  'pytest \\\n  -q tests',
])('takes the command %j for a test step', (command) => expect(asTestIfItIsOne(step(command)).type).toBe('test'));

it.each([
  step('npm run build || true && npm test'),
  step('npm test | grep -q "pass 2"'),
  step('! npm test'),
  step('set +e\nnpm test\necho done'),
  step('cat > requirements.txt <<END\npytest\nEND'),
  step('pip show \\\n  pytest'),
  step('npm run test-data'),
  step('node cli.js --test'),
  step('pytest --version'),
  step('cargo test --no-run'),
  step('grep pytest requirements.txt'),
  step('npm test', { expect: 'contains:# tests 12' }),
])('leaves $command a command', (command) => expect(asTestIfItIsOne(command).type).toBe('command'));
