import type { Checks } from './checks';
import { cargo, go } from './compiled';
import { dotnet } from './dotnet';
import { jvm } from './jvm';
import { cmake, make, meson } from './native';
import { node } from './node';
import { php } from './php';
import type { ProjectFiles } from './project-files';
import { python } from './python';
import { ruby } from './ruby';

export const NO_TESTS =
  'Found no tests at the top of the repository, for JavaScript, Python, Go, Rust, Maven, Gradle, Ruby, PHP, dotnet, CMake, Meson or make. Give their command with --test.';

/** One entry for each suite at the top of the repository. A Makefile beside any of them only starts that one. */
export function detectChecks(files: ProjectFiles): Checks[] {
  const found = [node, python, go, cargo, jvm, ruby, php, dotnet].flatMap((detect) => detect(files) ?? []);
  const native = cmake(files, found.length === 0) ?? (found.length === 0 ? (meson(files) ?? make(files)) : undefined);
  return native ? [...found, native] : found;
}
