import type { Checks } from './checks';
import { configured, isScripted } from './configured-linters';
import type { ProjectFiles } from './project-files';

export function go(files: ProjectFiles): Checks | undefined {
  if (!files.has('go.mod')) return undefined;
  const linters = configured([
    ['golangci-lint', 'golangci-lint run', files.list('.').some((name) => name.startsWith('.golangci.'))],
    ['vet', 'go vet ./...', isScripted(files, /\bgo vet\b/)],
  ]);
  return { name: 'go', setup: 'go mod download', test: 'go test ./...', linters };
}

export function cargo(files: ProjectFiles): Checks | undefined {
  const { has, read } = files;
  if (!has('Cargo.toml')) return undefined;
  const all = /^\[workspace\]/m.test(read('Cargo.toml')) ? ' --workspace' : '';
  const hasClippy = has('clippy.toml') || has('.clippy.toml') || read('Cargo.toml').includes('lints.clippy]');
  const denies = isScripted(files, /\bclippy\b.*(?:-D ?|--deny[ =])warnings/) ? ' -- -D warnings' : '';
  const linters = configured([
    ['clippy', `cargo clippy${all}${denies}`, hasClippy || isScripted(files, /\bcargo (?:\+\S+ )?clippy\b/)],
    ['rustfmt', 'cargo fmt --all --check', isScripted(files, /\bcargo (?:\+\S+ )?fmt\b.*--check/)],
  ]);
  const plain = { setup: 'cargo fetch', test: `cargo test${all}` };
  if (!has('.config/nextest.toml')) return { name: 'cargo', ...plain, linters };
  // The set-up fails where nextest is not installed, and Cargo's own runner is then tried.
  const setup = 'cargo fetch && cargo nextest --version';
  return { name: 'nextest', setup, test: `cargo nextest run${all}`, otherwise: [plain], linters };
}
