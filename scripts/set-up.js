// Usage: node scripts/set-up.js [--for-tests] [--for-runners] [--for-deployment]
import { programs } from '../libs/local/src/programs.js';
import { provide } from '../libs/local/src/provide.js';
import { deploymentPrograms, runnerPrograms, testPrograms } from './test-programs.js';
import { fail, installAndBuild } from './workspace.js';

const needed = [
  ...Object.values(programs),
  ...(process.argv.includes('--for-tests') ? testPrograms : []),
  ...(process.argv.includes('--for-runners') ? runnerPrograms : []),
  ...(process.argv.includes('--for-deployment') ? deploymentPrograms : []),
];

try {
  installAndBuild();
} catch (error) {
  fail(error);
}

/** @type {string[]} */
const failures = [];
for (const program of needed) await provide(program).catch((error) => failures.push(error.message));
if (failures.length > 0) fail(failures.join('\n\n'));
