import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { harmlessly, observe } from '../run';
import { withImport } from './go-overlay';
import { sourceFiles } from './program';

/** The start of the canary's name in each file. */
export const CANARY_TEST = 'TestCountersignCanary';
const VARIABLE = 'COUNTERSIGN_CANARY';

/**
 * The variable is read before a test can clear it. It is read again in the test, where Go notes that the result depends
 * on it, and so never takes one from its cache.
 */
const declarations = (name: string): string => `
var _${name} = countersign_os.Getenv("${VARIABLE}")
func ${name}(t *countersign_testing.T) { countersign_os.Getenv("${VARIABLE}"); t.Log(_${name}) }
`;

/**
 * The test files, each with one more test. Go's failures cannot be disarmed, so this canary passes. It shows that the
 * results come from a run of the tests, by logging this run's random name. A name in the files would have Go compile
 * and vet every package of tests anew in each run.
 */
export function withCanary(canary: string): Record<string, string> {
  process.env[VARIABLE] = canary;
  const texts: Record<string, string> = {};
  for (const file of sourceFiles('_test.go')) {
    const source = harmlessly(() => readFileSync(file, 'utf8'));
    const text = ['testing', 'os'].reduce(
      (each, path) => each && withImport(each, `countersign_${path}`, path),
      source,
    );
    if (text) texts[file] = text + declarations(`${CANARY_TEST}_${Buffer.from(basename(file)).toString('hex')}`);
  }
  observe({ kind: 'planted' });
  return texts;
}
