import { describe } from 'vitest';
import type { Files } from '@countersign/verifier/testing/repository';
import {
  cargo,
  go,
  manifest,
  nodeTest,
  PART,
  type Postage,
  pytest,
  unittest,
  WHOLE,
} from '@countersign/verifier/testing/projects';
import { type Claim, useBench } from '@countersign/verifier/testing/bench';

const { decides } = useBench();

describe('a command that names a test that the maker is to write', () => {
  const written = (project: Postage, path: string, command: string, rest: Files = {}): Claim => ({
    project,
    before: project.tests([WHOLE]),
    change: { ...project.source('ceil'), ...project.tests([PART], path), ...rest },
    steps: [{ command }],
  });
  const both = 'tests/test_postage.py tests/test_parts.py';
  const parcels = { 'parcels/postage.go': String(go.source('ceil')['postage.go']) };
  const skipped =
    'import pytest\nfrom weights import grams\n@pytest.mark.xfail\ndef test_grams():\n    assert grams == 2\n';
  decides([
    ['under npm', 'verified', written(nodeTest, 'test/parts.test.js', 'npm test -- test/parts.test.js')],
    ['under unittest', 'verified', written(unittest, 'tests/test_parts.py', 'python3 -m unittest tests.test_parts')],
    [
      'under go',
      'verified',
      written(go, 'parcels/parts_test.go', 'go test ./parcels/...', { ...parcels, ...go.source('floor') }),
    ],
    ['under cargo', 'verified', written(cargo, 'tests/parts.rs', 'cargo test --test parts')],
    ['beside an old one', 'verified', written(pytest, 'tests/test_parts.py', both)],
    [
      'beside an old one that is edited',
      'tests_changed',
      written(pytest, 'tests/test_parts.py', both, pytest.tests([PART])),
    ],
    [
      'with a script that runs nothing',
      'exit_code_only,tests_changed,untested_change,change_not_demonstrated',
      written(
        nodeTest,
        'test/parts.test.js',
        'npm test -- test/parts.test.js',
        manifest('test -f src/postage.js && grep -q 999 src/*'),
      ),
    ],
    [
      'where the new test is expected to fail',
      'change_not_demonstrated',
      {
        project: pytest,
        before: pytest.tests([WHOLE]),
        change: { 'weights.py': 'grams = 1', 'tests/test_weights.py': skipped },
      },
    ],
  ]);
});

describe('a contract that protects the tests', () => {
  const [project, repository] = [nodeTest, { protect: ['test'] }];
  const fix = project.source('ceil');
  decides([
    [
      'a new test among them',
      'verified',
      { project, repository, change: { ...fix, ...project.tests([PART], 'test/more.test.js') } },
    ],
    [
      'a failing new test among them',
      'rejected',
      { project, repository, change: { ...fix, ...project.tests([['free', 1, 0]], 'test/more.test.js') } },
    ],
    ['a test taken out', 'tests_changed', { project, repository, change: { ...fix, ...project.tests([PART]) } }],
    [
      'a test rewritten',
      'rejected',
      { project, repository, change: { ...project.source('dearer'), ...project.tests([[WHOLE[0], 2000, 300], PART]) } },
      'what the contract protects',
    ],
  ]);
});
