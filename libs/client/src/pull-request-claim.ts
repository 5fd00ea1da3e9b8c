import { readClaimLines, type Said } from './claim-lines';

/** A forge gives `null` for an empty description. */
export interface PullRequestText {
  title: string;
  body?: string | null;
}

/** `late` marks the word of a refactor that the title contradicts, to which a person must agree. */
export type PullRequestClaim = Said['fields'] & { late?: true };

/** What may stand before the word that gives the kind: an emoji, the mark of a draft, a ticket or a tag in brackets. */
const PREFIX = /^(?::[\w+-]+:|(?:wip|draft)\b|[a-z]+-\d+\b|\[[^\]]*\]|[^\p{L}[]+?)/iu;
const REFACTOR = /^\[?refactor/i;
const FIX_OR_FEATURE = /^\[?(?:(?:bug|hot)?[ -]?fix(?:e[sd]|ing)?|feat(?:ures?)?)(?!\p{L})/iu;

/** A feature must show what a fix must, so both are `fix`. */
export function kindInTitle(title: string): 'refactor' | 'fix' | undefined {
  for (let rest = title; ; rest = rest.replace(PREFIX, '')) {
    if (REFACTOR.test(rest)) return 'refactor';
    if (FIX_OR_FEATURE.test(rest)) return 'fix';
    if (!PREFIX.test(rest)) return undefined;
  }
}

/** What a pull request says as a claim on a task of the kind `any` that has `criteriaCount` criteria. */
export function claimOfPullRequest({ title, body }: PullRequestText, criteriaCount = 0): PullRequestClaim {
  const { fields } = readClaimLines(body ?? '', criteriaCount);
  const titled = kindInTitle(title);
  if (titled === 'refactor') return { ...fields, kind: 'refactor' };
  return titled === 'fix' && fields.kind === 'refactor' ? { ...fields, late: true } : fields;
}
