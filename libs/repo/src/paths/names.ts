// What a path's name says. Tools find their settings by name, so those names are facts. The names of tests are only
// customs: they can take a file from the claim, and never give it one.

const named = (...names: string[]): RegExp => new RegExp(String.raw`(?:^|/)(?:${names.join('|')})$`);

const CODE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|astro|pyx?|pyi|rs|go|java|kts?|scala|groovy|clj[sc]?|rb|php|(?:ba|z)?sh|ps1|bats|[ch](?:c|h|pp|xx)?|cu|mm?|[cf]s|vb|swift|dart|exs?|erl|hs|mli?|lua|p[lm]|[Rr]|jl|zig|nim|sol|tcl|f90)$/;
/** Text that a machine runs or renders, and that no import in the code need lead to. */
const MARKUP = /\.(?:html?|s?css|less|sql|tf|proto|graphql|gql|prisma|[je]inja2?|ejs|erb|hbs)$/;
const FRONT_PAGE =
  /(?:^|\/)(?:README|CHANGE(?:S|LOG)|HISTORY|NEWS|LICEN[CS]E|AUTHORS|CONTRIBUTING)(?:\.(?:txt|md|rst))?$/i;

export const isCode = (path: string): boolean => CODE.test(path);
/** Sources and headers of C and C++, and what is compiled from them. */
export const isOfC = (path: string): boolean => /\.(?:[ch](?:pp|xx)?|cc|hh|inc|[ao]|so)$/.test(path);
export const isMarkup = (path: string): boolean => MARKUP.test(path);
export const isFrontPage = (path: string): boolean => FRONT_PAGE.test(path);
export const isProse = (path: string): boolean => /\.(?:mdx?|markdown|rst|adoc)$/i.test(path) || isFrontPage(path);

const TEST_WORD_IN_FOLDER =
  /(?:^|[/._-])(?:tests?|specs?|testing|testdata|e2e|cypress|fixtures?|mocks?|benches|testutils?|snapshots)_{0,2}\//i;
const TEST_WORD_IN_FILE =
  /(?:^|[/._-])(?:tests?|spec|unittest|conftest|cy|e2e|mock|fake)[._-][^/]{0,200}$|(?:Tests?|Spec|[a-z\d]IT)(?:\.\w+$|\/)|(?:^|\/)(?:Test|Mock|Fake)[A-Z]\w{0,200}\.\w+$|\.(?:bats|snap|ambr|golden)$/;

/** Tests, and the fixtures and doubles that serve them, as far as a name tells. Products use such names too. */
export const isTestPath = (path: string): boolean => TEST_WORD_IN_FOLDER.test(path) || TEST_WORD_IN_FILE.test(path);

/** Names that runners collect or load, and that no product has. */
export const isOnlyForTests = (path: string): boolean =>
  /\.(?:test|spec)\.[cm]?[jt]sx?$|_test\.go$|(?:^|\/)__(?:tests|mocks|snapshots)__\/|\.(?:snap|ambr)$/.test(path);

export const isInTestFolder = (path: string): boolean => /(?:^|[/.])(?:tests?|testdata)\//i.test(path);

export type ToolRole = 'harness' | 'settings' | 'ci' | 'dependencies' | 'build';

/** The first that matches counts. */
const READ_BY_TOOLS: [ToolRole, RegExp][] = [
  ['harness', /(?:^|\/)(?:node_modules|\.?venv|\.tox|site-packages|\.yarn\/(?:releases|plugins))(?:\/|$)/],
  ['harness', /\.py[co]$|\.pth$|\.(?:dist|egg)-info\/|^(?:src\/)?(?:_?pytest|pluggy|iniconfig|unittest)(?:\.py$|\/)/],
  ['harness', named(String.raw`(?:conftest|sitecustomize|usercustomize)\.py`)],
  ['ci', /^\.(?:github\/(?:workflows|actions)|circleci|buildkite|woodpecker|(?:gitea|forgejo)\/workflows|ci)\//],
  ['ci', named(String.raw`\.?(?:gitlab-ci|travis|drone|cirrus|appveyor|\w+-pipelines)\.ya?ml`, 'Jenkinsfile')],
  [
    'settings',
    named(
      String.raw`(?:jest|vitest|ava|eslint|oxlint|prettier|stylelint|playwright|cypress|karma|nyc|c8|node)\.(?:config|conf|workspace|projects)\.[\w.]+`,
      String.raw`\.(?:mocha|tap|nyc|c8|eslint|oxlint|prettier|stylelint|coverage|pylint)rc[\w.]*`,
      String.raw`\.(?:eslintignore|prettierignore|flake8|rspec|clang-tidy|rubocop\.yml|golangci\.\w+|pre-commit-config\.yaml)`,
      String.raw`\.?(?:pytest|tox|mypy|ruff|clippy|rustfmt|nextest|bunfig|codecov|pyrightconfig|biome|knip)\.(?:ini|toml|ya?ml|jsonc?)`,
      String.raw`[jt]sconfig[\w.-]*\.json|noxfile\.py|pylintrc|php(?:unit|stan)\.[\w.]+|CTestCustom\.cmake|(?:checkstyle|spotbugs|pmd|detekt)[\w-]*\.(?:xml|ya?ml)`,
    ),
  ],
  [
    'dependencies',
    named(
      String.raw`package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|[\w.-]+\.lockb?|go(?:\.work)?\.sum`,
      String.raw`vendor/modules\.txt|gradle\.lockfile|libs\.versions\.toml`,
    ),
  ],
  [
    'build',
    named(
      String.raw`(?:package|composer|deno|nx|project|turbo|lerna|CMakePresets)\.jsonc?|pnpm-workspace\.yaml`,
      String.raw`\.(?:npmrc|yarnrc|pnpmfile|babelrc|swcrc|nvmrc|tool-versions|\w+-version)[\w.]*`,
      String.raw`(?:vite|babel|rollup|rolldown|webpack|tsup|tsdown|build)\.config\.[\w.]+|(?:gulp|Grunt)file\.\w+`,
      String.raw`pyproject\.toml|setup\.(?:py|cfg)|MANIFEST\.in|Pipfile|docs?/(?:source/)?conf\.py`,
      String.raw`[\w-]*(?:requirements|constraints)[\w-]*(?:/[\w-]+)?\.(?:txt|in)`,
      String.raw`Cargo\.toml|rust-toolchain(?:\.toml)?|\.cargo/config(?:\.toml)?|(?<!src/.*)build\.rs|go\.(?:mod|work)`,
      String.raw`(?:GNUm|[Mm])akefile(?:\.\w+)?|[Jj]ustfile|Taskfile\.ya?ml|CMakeLists\.txt|meson\.build|configure\.ac|BUILD`,
      String.raw`pom\.xml|\.mvn/.+|gradle\.properties|gradlew|mvnw|Gemfile|Rakefile|mix\.exs|Package\.swift`,
      String.raw`[^/]+\.(?:cmake|mk|bazel|bzl|gradle(?:\.kts)?|sbt|[cf]sproj|slnx?|props|targets|gemspec)`,
    ),
  ],
];

/** What a file is to the tool that reads it of its own accord, if one does. */
export const toolRoleOf = (path: string): ToolRole | undefined =>
  READ_BY_TOOLS.find(([, pattern]) => pattern.test(path))?.[0];

const MANIFEST = named(String.raw`(?:package|composer)\.json|(?:pyproject|Cargo)\.toml|setup\.py|go\.mod|pom\.xml`);

/** Its folder is the root of a package. */
export const isManifest = (path: string): boolean => MANIFEST.test(path);

export const isVendored = (path: string): boolean => /(?:^|\/)(?:vendor|node_modules)\//.test(path);
