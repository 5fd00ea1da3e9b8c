import type { ReviewReport } from '@countersign/contracts/work-gate/report';
import { isWholeRepository } from './paths';

const SENSITIVE = {
  'sign-in or permissions': /(?:^|[/._-])(?:auth[nz]?|authentication|login|permissions?|security)(?:$|[/._-])/i,
  payments: /(?:^|[/._-])(?:billing|payments?)(?:$|[/._-])/i,
  'the database schema': /(?:^|\/)(?:migrations?(?:$|\/)|schema\.(?:sql|prisma|rb)$)/i,
  'CI or deployment': /(?:^|\/)(?:\.github|deploy|infra|terraform|helm|Dockerfile)(?:$|[/.])/,
  dependencies: /(?:^|\/)(?:package\.json|go\.mod|Cargo\.toml|pyproject\.toml|requirements\.txt|pom\.xml)$|[.-]lock\b/,
};
const MANY_PATHS = 10;
const MANY_AREAS = 3;

/** Low with no reason for care, medium with one or two, high with more, or when the work is unbounded or destructive. */
export function blastRadius(paths: string[], destructive: boolean): NonNullable<ReviewReport['blast_radius']> {
  const areas = new Set(paths.filter((path) => path.includes('/')).map((path) => path.split('/')[0]));
  const grave = [
    ...(destructive ? ['it destroys data or history'] : []),
    ...(paths.some(isWholeRepository) ? ['any file may change'] : []),
  ];
  const reasons = [
    ...grave,
    ...(paths.length > MANY_PATHS ? [`it names ${paths.length} paths`] : []),
    ...(areas.size > MANY_AREAS ? [`it spans ${areas.size} top-level directories`] : []),
    ...Object.entries(SENSITIVE)
      .filter(([, pattern]) => paths.some((path) => pattern.test(path)))
      .map(([name]) => `it touches ${name}`),
  ];
  if (grave.length > 0 || reasons.length > 2) return { rating: 'high', reasons };
  return { rating: reasons.length > 0 ? 'medium' : 'low', reasons };
}
