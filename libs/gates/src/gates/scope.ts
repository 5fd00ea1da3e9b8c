import type { GateSettings } from '@countersign/contracts/finding';
import type { Revision } from '../change';
import { UNNAMED } from '@countersign/repo/changed-file';
import { pathMatcher } from '@countersign/repo/paths/glob';
import type { Sighting } from '../policy';

/** Paths that a scope does not let change. A rename changes both its paths. */
export function outOfScope(change: Revision[], { scopes }: GateSettings): Sighting[] {
  const paths = new Set(change.flatMap(({ before, after }) => [before.path, after.path]));
  paths.delete(UNNAMED);
  const limits = scopes.map(({ allow, forbid = [] }) => ({
    allow,
    allows: pathMatcher(allow ?? ['**']),
    forbids: pathMatcher(forbid),
  }));
  const remedy = 'Restore this path as the base has it, or ask the assigner for a waiver.';
  return [...paths].flatMap((path): Sighting[] => {
    const place = { code: 'out_of_scope', path, line: 0, remedy } as const;
    if (limits.some(({ forbids }) => forbids(path))) {
      return [{ ...place, rule: 'forbidden_path', message: 'The scope forbids changes to this path.' }];
    }
    const broken = limits.find(({ allows }) => !allows(path));
    if (!broken) return [];
    const allowed = broken.allow?.slice(0, 10).join(', ') || 'nothing';
    return [
      { ...place, rule: 'outside_allowed_paths', message: `This path is outside the scope, which allows ${allowed}.` },
    ];
  });
}
