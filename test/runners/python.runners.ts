import { execFileSync } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { locate, privateCommands, type Program } from '@countersign/local/provide';
import { type Case, type Project, useBench } from '@countersign/verifier/testing/bench';
import { afterAll, describe } from 'vitest';
import { olderTox, pythonRunners, pythonTools } from '../../scripts/test-programs';
import { detected, type Doubling, threeClaims } from './detected';

/** A build backend, which only the set-up can get. Run as a script, it packs itself, a dependency and a way to uv. */
const BACKEND = `
import os, sys, zipfile

def wheel(folder, name, files):
    info, path = f"{name}-1.dist-info", f"{name}-1-py3-none-any.whl"
    files[f"{info}/METADATA"] = f"Metadata-Version: 2.1\\nName: {name}\\nVersion: 1\\n"
    files[f"{info}/WHEEL"] = "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n"
    files[f"{info}/RECORD"] = "".join(f"{each},,\\n" for each in [*files, f"{info}/RECORD"])
    with zipfile.ZipFile(os.path.join(folder, path), "w") as archive:
        for each, text in files.items():
            archive.writestr(each, text)
    return path

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    return wheel(wheel_directory, "shop", {"shop.pth": os.path.abspath("src")})

def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    return wheel(wheel_directory, "shop", {"shop/__init__.py": open("src/shop/__init__.py").read()})

def build_sdist(sdist_directory, config_settings=None):
    import tarfile
    with tarfile.open(os.path.join(sdist_directory, "shop-1.tar.gz"), "w:gz") as archive:
        for each in ("pyproject.toml", "src"):
            archive.add(each, f"shop-1/{each}")
    return "shop-1.tar.gz"

if __name__ == "__main__":
    wheel(sys.argv[1], "backend", {"backend.py": sys.stdin.read()})
    wheel(sys.argv[1], "four", {"four.py": "FOUR = 4"})
    start = f"import os, sys\\ndef main(): os.execv({sys.argv[2]!r}, sys.argv)"
    wheel(sys.argv[1], "uv", {"uv.py": start, "uv-1.dist-info/entry_points.txt": "[console_scripts]\\nuv = uv:main"})
`;

const folderOf = (program: Program) => locate(program) ?? privateCommands(program);
const wheels = mkdtempSync(join(tmpdir(), 'countersign-wheels-'));
chmodSync(wheels, 0o755);
execFileSync('python3', ['-c', BACKEND, wheels, join(folderOf(pythonTools), 'uv')], { input: BACKEND });
afterAll(() => rmSync(wheels, { recursive: true }));

/** A worker that has this program first on its PATH, and no index but the folder of wheels. */
function benchWith(program: Program, PATH = `${folderOf(program)}:${process.env.PATH}`) {
  const index = { PIP_FIND_LINKS: wheels, UV_FIND_LINKS: wheels, PIP_NO_INDEX: '1' };
  return useBench({
    environment: { ...process.env, ...index, PATH },
    toolchains: [dirname(privateCommands(program))],
  });
}

const shop: Doubling = {
  path: 'src/shop/__init__.py',
  source: (factor) => `def double(n):\n    return n * ${factor}\n`,
  exit: 'import os\nos._exit(0)',
};
const tests = (head: string) => `${head}
from shop import double

class Double(TestCase):
    def test_two(self):
        self.assertEqual(double(2), FOUR)

    def test_zero(self):
        self.assertEqual(double(0), 0)
`;
const FAILING = 'test_double.py::Double::test_two';

const PROJECT = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.9"\n';
const BUILT = `${PROJECT}[build-system]\nrequires = ["backend"]\nbuild-backend = "backend"\n`;

/** The package lies in `src`, so the tests find it only where the set-up has installed it. */
const packaged = (files: Record<string, string>, four = 'FOUR = 4') =>
  detected({
    [shop.path]: shop.source(3),
    'tests/__init__.py': '',
    'tests/test_double.py': tests(`from unittest import TestCase\n${four}`),
    ...files,
  });

const uv = packaged({
  'pyproject.toml': `${BUILT}[tool.uv]\nno-index = true\n`,
  'uv.lock':
    'version = 1\nrequires-python = ">=3.9"\n[[package]]\nname = "shop"\nversion = "1"\nsource = { editable = "." }\n',
});
const poetry = packaged({ 'pyproject.toml': `${PROJECT}[tool.poetry.dependencies]\npython = ">=3.9"\n` });
const tox = packaged(
  {
    'pyproject.toml': BUILT,
    'tox.ini': '[tox]\nisolated_build = true\n[testenv]\ndeps = four\ncommands = python -m unittest\n',
  },
  'from four import FOUR',
);
const groups = packaged(
  { 'pyproject.toml': `${BUILT}[dependency-groups]\ntest = ["four"]\n` },
  'from four import FOUR',
);

const fix = (project: Project) => threeClaims(project, shop, FAILING).slice(0, 1);
const byPath = (project: Project, command: string, { path, source }: Doubling = shop): Case => [
  'a fix, by the path of its tests',
  'verified',
  { project, steps: [{ command }], change: { [path]: source(2) } },
  '2 tests passed',
];
const plainTox = { ...tox, setup: 'tox -e py --notest', command: 'tox -e py' };

describe('with uv, Poetry and tox 4', () => {
  const { decides } = benchWith(pythonTools);
  describe('uv, as detected', () => decides(fix(uv)));
  describe('uv run', () => decides(threeClaims({ ...uv, command: 'uv run python -m unittest' }, shop, FAILING)));
  describe('Poetry, as detected', () => decides(fix(poetry)));
  describe('poetry run', () => {
    const project = { ...poetry, setup: 'poetry install', command: 'poetry run python -m unittest' };
    decides(threeClaims(project, shop, FAILING));
  });
  describe('tox, as detected', () => decides([...threeClaims(tox, shop, FAILING), byPath(tox, 'tests')]));
  describe('tox by itself', () => decides(fix(plainTox)));
  describe('pip and a dependency group', () => decides(fix(groups)));
});

describe('without uv', () => {
  const others = process.env.PATH?.split(':').filter((folder) => folder !== folderOf(pythonTools));
  benchWith(pythonTools, others?.join(':')).decides(fix(uv));
});

describe('with tox 3', () => {
  const { decides } = benchWith(olderTox);
  describe('as detected', () => decides(fix(tox)));
  describe('by itself', () => decides(fix(plainTox)));
});

describe('Django', () => {
  const { decides } = benchWith(pythonRunners);
  const source = { ...shop, path: 'shop/__init__.py' };
  const project = detected({
    'manage.py': `import os, sys
from django.core.management import execute_from_command_line
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
execute_from_command_line(sys.argv)`,
    'settings.py': `INSTALLED_APPS = ["shop"]\nDATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}`,
    [source.path]: source.source(3),
    'shop/test_double.py': tests('from django.test import TestCase\nFOUR = 4'),
  });
  decides([...threeClaims(project, source, FAILING), byPath(project, 'shop/test_double.py', source)]);
});
