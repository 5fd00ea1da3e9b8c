import { expect, it } from 'vitest';
import { detectChecks } from './detect-checks';
import { filesOf } from './testing/files';

it.each<[Record<string, string>, string[]]>([
  [{ 'package.json': '{', tests: '' }, []],
  [{ 'Cargo.toml': '[workspace]\n' }, ['cargo fetch; cargo test --workspace']],
  [{ 'go.mod': '', 'Cargo.toml': '' }, ['go mod download; go test ./...', 'cargo fetch; cargo test']],
])('in %j finds %j', (files, expected) => {
  expect(detectChecks(filesOf(files)).map(({ setup, test }) => `${setup}; ${test}`)).toEqual(expected);
});
