import { isTestPath } from '@countersign/repo/paths/names';
import { anyOf } from '@countersign/gates/patterns';

/**
 * Which paths are tests, and which decide how tests run. These are narrower than the gates' idea of a test path:
 * product code that was mistaken for a test here is put back to the base's version, and its fix with it, unless
 * product-among-tests.ts finds that the product imports it.
 */

/** A file that a runner collects and runs. */
const TEST_CODE = anyOf([
  /[._-](?:test|spec)\.[cm]?[jt]sx?$|(?:^|\/)test(?:-[^/]+)?\.[cm]?[jt]s$/,
  /(?:^|\/)(?:test_[^/]*|[^/]*_test|tests)\.(?:py|rs|sh)$|_test\.(?:go|c|cc|cpp|exs)$|_(?:spec|test)\.rb$|\.bats$/,
]);

const TEST_FOLDER = anyOf([
  /(?:^|\/)(?:tests?|__tests__|__mocks__|__snapshots__|__fixtures__|test_?data|test[_-]?(?:utils?|helpers?|support))\//,
  /^(?:e2e|fixtures|testing|spec\/(?:fixtures|helpers|support))\//,
]);

/** Products have folders of these names too, so only the data in them counts. */
const FIXTURE_FOLDER = /(?:^|\/)(?:fixtures?|goldens?|snapshots|expected)\//;
const TEST_HELPER = /(?:^|\/)(?:test[_-]?(?:[uU]tils?|[hH]elpers?|[sS]etup)|setup[_-]?[tT]ests?|spec_helper)\.\w+$/;
const SNAPSHOT = /\.(?:snap|snapshot|ambr|golden)$|(?:^|\/)__snapshots__\//;
const DATA = /\.(?:jsonl?|ya?ml|toml|xml|[ct]sv|txt|md|html?|sql|log|bin|dat|png|jpe?g|gif|svg|pdf|zip|gz)$/i;

/** What a runner, an interpreter or a package manager reads of its own accord. */
const HARNESS = anyOf([
  /(?:^|\/)(?:conftest|noxfile|sitecustomize|usercustomize)\.py$|(?:^|\/)\.?(?:pytest|tox)\.(?:ini|toml)$/,
  /\.py[co]$|(?:^|\/)site-packages\/|\.(?:dist|egg)-info\/|(?:^|\/)\.coveragerc$/,
  /^(?:src\/|lib\/)?(?:_?pytest|pluggy|iniconfig|unittest)(?:\.py$|\/)/,
  /(?:^|\/)(?:jest|vitest|vite|ava|babel|eslint|node|playwright)\.(?:config|workspace|setup|projects)\.[\w.]+$/,
  /(?:^|\/)\.(?:npmrc|yarnrc|pnpmfile|mocharc|taprc|babelrc|swcrc|nycrc|c8rc|eslintrc|eslintignore|env\.test|rspec)[\w.]*$/,
  /(?:^|\/)(?:node_modules|\.?venv|\.yarn\/(?:releases|plugins))(?:\/|$)|(?:^|\/)\.cargo\/config(?:\.toml)?$/,
  /(?:^|\/)(?:rust-toolchain(?:\.toml)?|\.?ruff\.toml|\.flake8|\.?mypy\.ini|\.golangci\.\w+|phpunit\.xml[.\w]*)$/,
]);

export const isHarness = (path: string): boolean => HARNESS.test(path);

export const isTestFile = (path: string): boolean =>
  [TEST_CODE, TEST_FOLDER, TEST_HELPER, SNAPSHOT].some((pattern) => pattern.test(path)) ||
  (FIXTURE_FOLDER.test(path) && DATA.test(path));

export const isTestCode = (path: string): boolean => TEST_CODE.test(path);

/** The outermost folder of tests that holds the path, with its final slash. */
export function testFolderOf(path: string): string | undefined {
  const match = TEST_FOLDER.exec(path);
  return match ? path.slice(0, match.index + match[0].length) : undefined;
}

/** Names that helpers have, and parts of products too. Who imports such a file tells which it is. */
export const mayServeTests = (path: string): boolean =>
  /(?:^|[/._-])(?:testing|fixtures?|mocks?|fakes?)(?:\/|\.\w+$)|(?:^|\/)(?:spec|e2e|cypress)\//.test(path) &&
  !isTestFile(path);

/** Names that only runners give a meaning, so that no import makes such a file the product's. */
export const isOnlyForTests = (path: string): boolean =>
  /\.(?:test|spec)\.\w+$|_test\.go$|(?:^|\/)__(?:tests|mocks|fixtures)__\//.test(path) || SNAPSHOT.test(path);

/** Code that is neither test nor product, and borrows freely from both. */
const isTooling = (path: string): boolean =>
  /(?:^|\/)(?:\.\w[^/]*|scripts?|tools|hack|bench\w*|perf|examples?|demos?|docs?|stories)\/|\.(?:config|conf|setup|stories|bench)\.\w+$|(?:^|\/)(?:setup\.py|(?:gulp|Grunt)file\.\w+)$/.test(
    path,
  );

export const looksLikeTest = (path: string): boolean =>
  isTestFile(path) || isTestPath(path) || isHarness(path) || mayServeTests(path);

export const isPlainProduct = (path: string): boolean => !looksLikeTest(path) && !isTooling(path);

/** Nothing but a word in its name says that this is a test. */
export const hasOnlyTestName = (path: string): boolean =>
  /(?:[_-](?:test|spec)|test[_-][^/]+)\.(?:py|[cm]?[jt]sx?)$/.test(path) &&
  !TEST_FOLDER.test(path) &&
  !TEST_HELPER.test(path);

/** Data that is new among the tests can neither run nor stand in for a result, unlike new code or a new snapshot. */
export const isInertData = (path: string): boolean =>
  DATA.test(path) && !SNAPSHOT.test(path) && !isHarness(path) && !path.endsWith('package.json');

/** Where a project keeps what it ships. */
export const isInSourceFolder = (path: string): boolean => /(?:^|\/)(?:src|lib|app|cmd)\//.test(path);
