import { expect, it } from 'vitest';
import { detectChecks } from './detect-checks';
import { filesOf } from './testing/files';

type Files = Record<string, string>;
const detect = (files: Files) => detectChecks(filesOf(files));

const JAVA = { 'src/test/java/RatesTest.java': '' };
const NODE = { 'package.json': '{"scripts":{"test":"node --test"}}' };
const MAKE = { Makefile: '.PHONY: test\r\nall test: rates\r\n\t./rates\r\n' };
const CMAKE = { 'CMakeLists.txt': 'project(shop C)\ninclude(CTest)\n' };
const ctest = (options = '', folder = 'build') =>
  `cmake -S . -B ${folder}${options} && cmake --build ${folder} --parallel "$(nproc)" && ctest --test-dir ${folder} --output-on-failure`;
const XUNIT = '<PackageReference Include="xunit" />';

it.each<[Files, string[]]>([
  [{ 'pom.xml': '', ...JAVA, ...MAKE }, ['mvn -B -o test']],
  [{ 'pom.xml': '', mvnw: '', 'build.gradle': '', ...JAVA }, ['./mvnw -B -o test']],
  [{ 'pom.xml': '', gradlew: '', 'settings.gradle.kts': '', ...JAVA }, ['./gradlew --no-daemon --offline test']],
  [{ 'pom.xml': '', ...NODE }, ['npm test']],
  [{ Gemfile: '', 'spec/rates_spec.rb': '' }, ['bundle exec rspec']],
  [{ Gemfile: '', Rakefile: 'Rake::TestTask.new', 'spec/rates_spec.rb': '' }, ['bundle exec rake test']],
  [{ Gemfile: '', Rakefile: 'Rake::TestTask.new', 'test/tc_rates.rb': '' }, ['bundle exec rake test']],
  [{ Gemfile: '', 'test/spec_rates.rb': '' }, [expect.stringContaining('spec_*')]],
  [{ Gemfile: '', 'bin/rails': '', 'test/models/rate_test.rb': '' }, ['bundle exec rails test']],
  [{ '.rspec': '', 'spec/rates_spec.rb': '', 'test/test_helper.rb': '' }, ['rspec']],
  [{ Gemfile: 'gem "jekyll"', ...NODE }, ['npm test']],
  [{ 'composer.json': '{"require-dev":{"phpunit/phpunit":"^9"}}', 'phpunit.xml.dist': '' }, ['vendor/bin/phpunit']],
  [{ 'composer.json': '{}', 'tests/RatesTest.php': '' }, ['phpunit --bootstrap vendor/autoload.php tests']],
  [{ 'composer.json': '{}', ...NODE }, ['npm test']],
  [{ 'The Shop.sln': '', 'test/Checks/Checks.csproj': XUNIT }, ["dotnet test 'The Shop.sln' --no-restore"]],
  [{ 'Shop/Shop.csproj': '', 'Checks/Checks.csproj': XUNIT }, ['dotnet test Checks/Checks.csproj --no-restore']],
  [{ 'Shop.sln': '', 'Shop/Shop.csproj': '' }, []],
  [{ 'Cargo.toml': '', '.config/nextest.toml': '' }, ['cargo nextest run']],
  [{ ...CMAKE, ...MAKE }, [ctest()]],
  [{ ...CMAKE, 'build/notes.txt': '' }, [ctest('', '_build')]],
  [{ 'CMakeLists.txt': 'option(SHOP_BUILD_TESTS "Tests" OFF)\nenable_testing()' }, [ctest(' -DSHOP_BUILD_TESTS=ON')]],
  [{ ...CMAKE, 'tests/CMakeLists.txt': 'include(FetchContent)' }, [ctest(' -DFETCHCONTENT_FULLY_DISCONNECTED=ON')]],
  [{ ...CMAKE, ...NODE }, ['npm test']],
  [{ ...CMAKE, ...NODE, 'tests/rates.cpp': '' }, ['npm test', ctest()]],
  [{ 'CMakeLists.txt': '# enable_testing()', ...MAKE }, ['make test']],
  [{ 'meson.build': '', 't/meson.build': "  test('a', a)", ...MAKE }, [expect.stringContaining('meson test -C build')]],
  [{ 'meson.build': "# test('a', a)", ...MAKE }, ['make test']],
  [{ 'go.mod': '', ...MAKE }, ['go test ./...']],
  [{ Makefile: 'test := 1\n.PHONY: test\nunit-test:\ncheck:\n' }, ['make check']],
  [{ 'configure.ac': '', 'Makefile.am': '' }, ['./configure && make check']],
])('in %j finds %j', (files, expected) => expect(detect(files).map(({ test }) => test)).toEqual(expected));

it.each<[Files, string[]]>([
  [{ 'go.mod': '', Makefile: '# go vet ./...' }, []],
  [{ 'go.mod': '', '.github/workflows/ci.yml': '- run: go vet ./...' }, ['go vet ./...']],
  [{ 'Cargo.toml': '' }, []],
  [{ 'Cargo.toml': '', justfile: 'cargo clippy --all-targets -- -D warnings' }, ['cargo clippy -- -D warnings']],
  [{ Gemfile: '', 'spec/a_spec.rb': '', '.rubocop.yml': '' }, ['bundle exec rubocop']],
  [{ 'composer.json': '{}', 'phpunit.xml': '', 'phpstan.neon.dist': '' }, ['vendor/bin/phpstan analyse --no-progress']],
])('in %j finds the linters %j', (files, expected) =>
  expect(detect(files).flatMap(({ linters = {} }) => Object.values(linters))).toEqual(expected),
);
