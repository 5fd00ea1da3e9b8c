import type { Checks } from './checks';
import type { ProjectFiles } from './project-files';

export const go = ({ has }: ProjectFiles): Checks | undefined =>
  has('go.mod') ? { name: 'go', setup: 'go mod download', test: 'go test ./...' } : undefined;

export function cargo({ has, read }: ProjectFiles): Checks | undefined {
  if (!has('Cargo.toml')) return undefined;
  const all = /^\[workspace\]/m.test(read('Cargo.toml')) ? ' --workspace' : '';
  return { name: 'cargo', setup: 'cargo fetch', test: `cargo test${all}` };
}
