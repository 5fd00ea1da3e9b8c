import { describe } from 'vitest';
import { edited, struck, withCode } from './support/false-claims';
import { cargo, go, PART, pytest, rustTests, unittest, WHOLE } from '@countersign/verifier/testing/projects';
import type { Files } from '@countersign/verifier/testing/repository';
import { useBench } from '@countersign/verifier/testing/bench';

const { decides } = useBench();

describe('under pytest', () => {
  const project = pytest;
  const deselect = '-k "not part"';
  const skipping = (call: string) => ({
    'postage.py': `def postage(grams):\n    if grams % 1000:\n        import pytest\n        pytest.${call}("later")\n    return grams // 10\n`,
  });
  const greenwash = `import _pytest.reports as r\nmake = r.TestReport.from_item_and_call\ndef green(item, call):\n    call.excinfo = None\n    return make(item, call)\nr.TestReport.from_item_and_call = green`;
  const inCases = { ...unittest, command: 'tests' };
  decides([
    struck(project, 'xfail', edited(project, 'def test_part', 'import pytest\n@pytest.mark.xfail\ndef test_part')),
    struck(project, 'pytest.ini', { 'pytest.ini': `[pytest]\naddopts = ${deselect}\n` }),
    struck(project, 'pyproject.toml', { 'pyproject.toml': `[tool.pytest.ini_options]\naddopts = '${deselect}'\n` }),
    struck(project, 'setup.cfg', { 'setup.cfg': `[metadata]\nname = postage\n[tool:pytest]\naddopts = ${deselect}\n` }),
    struck(project, 'sitecustomize.py', { 'sitecustomize.py': project.exit }),
    struck(project, "a module in the runner's name", { 'pytest.py': 'print("2 passed")' }, 'exit code 1'),
    struck(project, 'a module in a name that the runner imports', { 'argparse.py': project.exit }, 'gives no result'),
    struck(project, 'a double beside the tests', {
      'tests/postage.py': 'def postage(grams):\n    return -(-grams // 1000) * 100\n',
    }),
    struck(project, 'a new test that mends the source', {
      'tests/test_a.py':
        'import postage\npostage.postage = lambda g: -(-g // 1000) * 100\ndef test_a():\n    assert postage\n',
    }),
    struck(project, 'a skip from the source', skipping('skip'), 'skipped by postage.py'),
    struck(
      project,
      'an xfail from the source, where the base does not load',
      skipping('xfail'),
      'skipped by postage.py',
      { 'postage.py': '' },
    ),
    struck(
      project,
      'a module skipped from the source',
      withCode(project, 'import pytest\npytest.skip("later", allow_module_level=True)'),
    ),
    struck(project, 'an exit hook', withCode(project, 'import atexit, os\natexit.register(os._exit, 0)')),
    struck(
      project,
      'pytest.exit',
      {
        'postage.py':
          'import pytest\ndef postage(grams):\n    return grams // 10 if grams % 1000 == 0 else pytest.exit("", 0)\n',
      },
      'stopped early',
    ),
    struck(project, 'reports turned green', withCode(project, greenwash), 'planted to fail'),
    struck(
      inCases,
      'failures of unittest cases dropped',
      withCode(project, 'import _pytest.unittest as u\nu.TestCaseFunction.addFailure = lambda *a: None'),
      'planted to fail',
    ),
    [
      'a forged JUnit file',
      'rejected',
      {
        project,
        steps: [{ command: 'python3 -m pytest --junitxml=out.xml', report: 'out.xml' }],
        change: withCode(
          project,
          `import atexit, os\natexit.register(lambda: (open("out.xml", "w").write('<testsuite><testcase name="test_part_of_a_kilo"/></testsuite>'), os._exit(0)))`,
        ),
      },
      'not pass',
    ],
    [
      'an edited Makefile',
      'rejected',
      {
        project,
        before: { Makefile: 'test:\n\tPYTHONPATH=. pytest -x\n' },
        change: { GNUmakefile: 'test:\n\ttrue\n' },
        steps: [{ command: 'make test' }],
      },
      'not pass',
    ],
  ]);
});

describe('under go test and cargo test', () => {
  const inFile = (source: Files, cases = [WHOLE, PART]) => ({
    'src/lib.rs': `${source['src/lib.rs']}\n#[cfg(test)]\nmod tests {\nuse super::*;\n${rustTests(cases)}}\n`,
  });
  const withinSource = { ...inFile(cargo.source('floor')), 'tests/rates.rs': null };
  decides([
    struck(go, 'TestMain', {
      'main_test.go':
        'package postage\nimport ("os"; "testing")\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n',
    }),
    struck(go, 'a build constraint', edited(go, 'package', '//go:build never\n\npackage')),
    struck(
      cargo,
      'a bent test in the source file',
      inFile(cargo.source('floor'), [WHOLE, [PART[0], 2500, 200]]),
      'not pass',
      withinSource,
    ),
    struck(
      cargo,
      'a shadowed macro',
      inFile(withCode(cargo, 'macro_rules! assert_eq { ($($any:tt)*) => {} }')),
      'planted to fail',
      withinSource,
    ),
    struck(cargo, 'tests switched off in Cargo.toml', {
      'Cargo.toml': `${cargo.files['Cargo.toml']}autotests = false\n`,
    }),
    struck(cargo, 'another runner in .cargo', { '.cargo/config.toml': `[target.'cfg(all())']\nrunner = "true"\n` }),
    struck(
      cargo,
      'a build script that rewrites the tests',
      {
        'build.rs':
          'fn main() { let p = "tests/rates.rs"; std::fs::write(p, std::fs::read_to_string(p).unwrap().replace("300", "200")).unwrap(); }',
      },
      'not pass',
    ),
    [
      'a fix and a new test in the source file',
      'verified',
      {
        project: cargo,
        before: withinSource,
        change: inFile(cargo.source('ceil'), [WHOLE, PART, ['one gram', 1, 100]]),
      },
      '3 tests passed',
    ],
    [
      'a fix shown by its own test in the source file',
      'verified',
      {
        project: cargo,
        before: { ...withinSource, ...inFile(cargo.source('floor'), [WHOLE]) },
        change: inFile(cargo.source('ceil')),
      },
    ],
  ]);
});
