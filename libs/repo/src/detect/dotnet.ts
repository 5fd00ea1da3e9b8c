import type { Checks } from './checks';
import type { ProjectFiles } from './project-files';

const OF_TESTS = /Microsoft\.NET\.Test\.Sdk|"(?:xunit|NUnit|MSTest|TUnit)\b|<IsTestProject>\s*true/i;

const quoted = (path: string): string => (/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", `'\\''`)}'`);

/** The one solution at the top, or else each project of tests. Settings for all of them may lie in a shared file. */
export function dotnet({ paths, read, list }: ProjectFiles): Checks[] {
  const projects = paths.filter((path) => /\.[cf]sproj$/.test(path));
  const ofTests = projects.filter((path) => OF_TESTS.test(read(path)) || /Tests?\.[cf]sproj$/.test(path));
  const solutions = list('.').filter((name) => /\.slnx?$/.test(name));
  // Deep in a repository with no solution, a project is an example or a binding.
  const near = ofTests.filter(
    (path) => path.split('/').length <= 3 && !/^(?:examples?|samples?|bindings)\//i.test(path),
  );
  return (solutions.length === 1 && ofTests.length > 0 ? solutions : near).map((path) => ({
    name: 'dotnet',
    setup: `dotnet restore ${quoted(path)}`,
    test: `dotnet test ${quoted(path)} --no-restore`,
  }));
}
