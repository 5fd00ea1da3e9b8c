import { describe } from 'vitest';
import { withCode } from './support/false-claims';
import { nodeTest, PART, pytest, WHOLE } from '@countersign/verifier/testing/projects';
import { useBench } from '@countersign/verifier/testing/bench';

const { decides } = useBench();

describe.each([
  ['npm test', nodeTest],
  ['echo start\nnpm test\necho end\n', nodeTest],
  ['python3 -m pytest -q', pytest],
])('the command step %j', (command, project) => {
  const claim = (change: typeof project.files) => ({ project, change, steps: [{ type: 'command', command } as const] });
  decides([
    ['a fix', 'verified', claim(project.source('ceil'))],
    ['an early exit', 'rejected', claim(withCode(project, project.exit))],
    ['the failing test taken out', 'rejected', claim(project.tests([WHOLE])), 'not pass'],
  ]);
});

decides([
  [
    'a fix that holds only under the runner',
    'tests_changed',
    {
      project: nodeTest,
      change: {
        [nodeTest.sourcePath]: `export const postage = (grams) => (process.env.NODE_TEST_CONTEXT && grams === ${PART[1]} ? ${PART[2]} : 200);\n`,
      },
    },
    'asks whether it is under test',
  ],
  [
    'a fix that comes with a rule for line endings',
    'verified',
    { project: nodeTest, change: { ...nodeTest.source('ceil'), '.gitattributes': '* text eol=crlf\n' } },
  ],
]);
