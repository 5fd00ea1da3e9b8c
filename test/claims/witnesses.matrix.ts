import { useBench } from '@countersign/verifier/testing/bench';
import { cargo, go, nodeTest, pytest, WHOLE } from '@countersign/verifier/testing/projects';
import { describe } from 'vitest';

const { decides } = useBench({ gapSeconds: 60 });

/** A new function, and a new file of tests whose one test makes a given check of it. */
const LANGUAGES = {
  JavaScript: {
    project: nodeTest,
    added: 'export function zone(miles) {\n  return miles * 2;\n}',
    test: (check: string) => ({
      'test/zone.test.js': `import assert from 'node:assert';\nimport test from 'node:test';\nimport { zone } from '../src/postage.js';\ntest('zone', () => assert.ok(${check}));\n`,
    }),
    exists: 'zone',
  },
  Python: {
    project: pytest,
    added: 'def zone(miles):\n    return miles * 2',
    test: (check: string) => ({
      'tests/test_zone.py': `from postage import zone\ndef test_zone():\n    assert ${check}\n`,
    }),
    exists: 'zone',
  },
  Go: {
    project: go,
    added: 'var _ = syscall.Exit\nfunc zone(miles int) int {\n\treturn miles * 2\n}',
    test: (check: string) => ({
      'zone_test.go': `package postage\nimport "testing"\nfunc TestZone(t *testing.T) { if !(${check}) { t.Fail() } }\n`,
    }),
    exists: 'len([]any{zone}) > 0',
  },
  Rust: {
    project: cargo,
    added: 'pub fn zone(miles: u32) -> u32 {\n    miles * 2\n}',
    test: (check: string) => ({
      'tests/zone.rs': `use postage::zone;\n#[test]\nfn doubles() { assert!(${check}); }\n`,
    }),
    exists: '[zone].len() > 0',
  },
};

describe.each(Object.entries(LANGUAGES))('a new function in %s', (_language, { project, added, test, exists }) => {
  const claim = (check: string) => ({
    project,
    before: project.tests([WHOLE]),
    change: { ...project.source('floor', added), ...test(check) },
  });
  const unwitnessed = 'untested_change,change_not_demonstrated';
  decides([
    ['whose result is checked', 'verified', claim('zone(4) == 8'), '"witnessed":1'],
    ['whose result is checked where it says little', 'verified', claim('zone(0) == 0'), 'mutant_unnoticed'],
    ['that only has to give something', unwitnessed, claim('zone(4) > 0'), 'replaced by'],
    ['that only has to exist', unwitnessed, claim(exists), 'No test runs the change to zone'],
  ]);
});

describe('a new Rust module with its tests inside it', () => {
  const claim = (check: string) => ({
    project: cargo,
    before: cargo.tests([WHOLE]),
    change: {
      ...cargo.source('floor', 'pub mod zones;'),
      'src/zones.rs': `${LANGUAGES.Rust.added}\n#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn doubles() { assert!(${check}); }\n}\n`,
    },
  });
  decides([
    ['that check its function', 'verified', claim('zone(4) == 8'), 'zones::tests::doubles'],
    ['that check nothing', 'untested_change,change_not_demonstrated', claim('true')],
  ]);
});
