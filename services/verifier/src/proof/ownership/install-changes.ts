import { isDeepStrictEqual } from 'node:util';
import type { ChangedFile } from '@countersign/repo/changed-file';
import { isRunnerName } from '../../runners/runners';
import { readManifest, valueAt } from './mixed-files';

const SETTINGS: Record<string, string> = {
  'package.json':
    'scripts.preinstall scripts.install scripts.postinstall scripts.prepare overrides resolutions pnpm.overrides pnpm.patchedDependencies',
  'Cargo.toml': 'patch replace package.build',
  'pyproject.toml': 'tool.uv.override-dependencies',
};

const PATCH_OR_SCRIPT = /(?:^|\/)patches\/.*\.patch$|(?<!(?:^|\/)(?:src|tests)\/.*)(?:^|\/)build\.rs$/;
const VENDORED_ASSERTIONS = /(?:^|\/)vendor\/.*\b(?:testify|gomega|go-cmp|gotest\.tools)\//;
const TEST_TOOL = /^(?:tap|ava|chai|expect|node|@(?:jest|vitest)\/.*)$/;

/** Dependencies that give a test tool's name to code from elsewhere than its own package. */
function redirectedTools(manifest: unknown): string[] {
  return ['dependencies', 'devDependencies', 'optionalDependencies']
    .flatMap((key) => Object.entries(valueAt(manifest, key) ?? {}))
    .filter(
      ([name, source]) =>
        (isRunnerName(name) || TEST_TOOL.test(name)) && /[/:]/.test(String(source).replace(/^catalog:/, '')),
    )
    .map(([name, source]) => `${name}@${source}`);
}

const goReplacements = (text: string): string[] => text.split('\n').filter((line) => line.includes('=>'));

function changesIn({ path, status, before, after }: ChangedFile): string[] {
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (PATCH_OR_SCRIPT.test(path) || (status === 'modified' && VENDORED_ASSERTIONS.test(path))) return [path];
  if (name === 'go.mod' || name === 'go.work') {
    return isDeepStrictEqual(goReplacements(before), goReplacements(after)) ? [] : [`replace in ${path}`];
  }
  if (!Object.hasOwn(SETTINGS, name)) return [];
  const [old, now] = [readManifest(path, before), readManifest(path, after)];
  const keys = SETTINGS[name]?.split(' ').filter((key) => !isDeepStrictEqual(valueAt(old, key), valueAt(now, key)));
  const tools = redirectedTools(now).filter((tool) => !redirectedTools(old).includes(tool));
  return [...(keys ?? []), ...tools].map((what) => `${what} in ${path}`);
}

/** Install scripts, package patches and overrides that changed. They run before any test, and can rewrite the runner. */
export const installChanges = (changes: ChangedFile[]): string[] => changes.flatMap(changesIn);
