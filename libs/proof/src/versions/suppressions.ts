import { compose, type Version } from './version';
import type { Versions } from './versions';

/** What tells a type checker, a linter or a coverage tool to look away, with the text that takes its place. */
const SUPPRESSIONS: [RegExp, string][] = [
  [
    /(?<=(?:\/\/|\/\*|#|--|<!--).{0,200})(?:@ts-(?:ignore|expect-error|nocheck)|\b(?:eslint|oxlint|stylelint)-disable[\w-]*|\b(?:biome|prettier|deno-lint)-ignore[\w-]*|\b(?:istanbul|[cv]8) ignore|\bnode:coverage (?:ignore|disable)|\bnoqa\b|\b(?:type|pyright|mypy): ?ignore|\b(?:pylint|rubocop|swiftlint): ?disable|\bshellcheck disable|\bpragma: ?no (?:cover|branch)|\bnolint\w*|\blint:ignore|\bnosec\b|\bfmt: ?(?:off|skip)|@phpstan-ignore[\w-]*|@psalm-suppress)/gi,
    'note',
  ],
  [/#!?\[(?:allow|expect)\([^\]]{0,200}\)\]|@Suppress(?:Warnings)?\([^)]{0,200}\)/g, ''],
  [/^\s*#\s*pragma (?:warning[ (]+disable|\w+ diagnostic ignored).*/g, ''],
  [/ as any\b(?![[ ]\w|\[)/g, ''],
];

const defused = (line: string): string => SUPPRESSIONS.reduce((text, [sign, other]) => text.replace(sign, other), line);

/** The claim without the suppressions that it added to its code, if it added any. */
export function unsuppressed(versions: Versions): { version: Version; paths: string[] } | undefined {
  const { change } = versions;
  const texts = new Map<string, string>();
  for (const path of versions.changed('code', 'inspected', 'doubt').filter((it) => change.claim.layout.isCode(it))) {
    const { before, after = '', twin = '' } = change.edits.get(path) ?? {};
    const old = (before ?? change.edits.get(twin)?.before ?? '').split('\n').filter((line) => defused(line) !== line);
    const isOld = (line: string): boolean => {
      const at = old.findIndex((each) => each.trim() === line.trim());
      return at >= 0 && old.splice(at, 1).length > 0;
    };
    const text = after.replace(/.+/g, (line) => (defused(line) === line || isOld(line) ? line : defused(line)));
    if (text !== after) texts.set(path, text);
  }
  if (texts.size === 0) return undefined;
  const contentOf = (path: string): { text: string } | 'claim' =>
    texts.has(path) ? { text: texts.get(path) ?? '' } : 'claim';
  return {
    version: compose(change, 'the claim without its new suppressions', 'claim', contentOf),
    paths: [...texts.keys()],
  };
}
