import type { Checks } from './checks';
import { configured } from './configured-linters';
import type { ProjectFiles } from './project-files';

const EVERY_TEST = `ruby -Ilib -Itest -e 'Dir["test/**/{test_*,*_test,spec_*,*_spec}.rb"].sort.each { |file| require "./#{file}" }'`;
const TEST_FILE = /^test\/(?:.*\/)?(?:(?:test|spec)_[^/]*|[^/]*_(?:test|spec))\.rb$/;

function suitesOf({ has, read, paths }: ProjectFiles): [name: string, command: string][] {
  const hasSpecs = paths.some((path) => /^spec\/.*_spec\.rb$/.test(path));
  const hasTask = /TestTask/.test(read('Rakefile'));
  // A task finds its tests by whatever names it likes.
  const hasTests = paths.some(
    (path) => (hasTask ? /^test\/.*\.rb$/ : TEST_FILE).test(path) && !/\/(?:\w{4}_)?helper\.rb$/.test(path),
  );
  // Minitest has specs too.
  const isRspec = hasSpecs && (has('.rspec') || !hasTask || hasTests);
  const minitest = has('bin/rails') ? 'rails test' : hasTask ? 'rake test' : EVERY_TEST;
  const suites: [string, string][] = isRspec ? [['rspec', 'rspec']] : [];
  return hasTests || (hasSpecs && !isRspec) ? [...suites, ['minitest', minitest]] : suites;
}

export function ruby(files: ProjectFiles): Checks[] {
  const { has, read, list } = files;
  const gems = list('.').filter((name) => /^Gemfile|\.gemspec$/.test(name));
  // A project in another language may keep a few specs of its packaging.
  if (gems.length === 0 && !has('.rspec') && !files.paths.some((path) => /^lib\/.*\.rb$/.test(path))) return [];
  const exec = has('Gemfile') ? 'bundle exec ' : '';
  const uses = (gem: string): boolean => gems.some((name) => new RegExp(`["' ]${gem}["' -]`).test(read(name)));
  const linters = configured([
    ['rubocop', `${exec}rubocop`, has('.rubocop.yml') && !uses('standard')],
    ['standard', `${exec}standardrb`, has('.standard.yml') || uses('standard')],
  ]);
  return suitesOf(files).map(([name, command], at) => ({
    name,
    setup: exec && 'bundle check || bundle install',
    test: `${exec}${command}`,
    // Where the bundle cannot be had, the worker's own gems may do.
    ...(exec && { otherwise: [{ setup: '', test: command }] }),
    ...(at === 0 && { linters }),
  }));
}
