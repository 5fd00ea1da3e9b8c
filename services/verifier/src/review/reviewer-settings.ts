import { AGENTS, isAgent } from '@countersign/agents/names';
import { customRunner, presetRunner, type Runner } from '@countersign/agents/presets';
import type { OwnReviewer } from '@countersign/agents/setup/logins';
import { readPrivateJson } from '@countersign/local/private-file';

export const REVIEW_SECONDS = 600;

export interface Reviewer extends Runner {
  /** Its model key, and whatever else the operator gives it. No step sees these. */
  env: Record<string, string>;
  files: string[];
  seconds: number;
  logins?: OwnReviewer['logins'];
}

interface Given extends Pick<Reviewer, 'files' | 'seconds'> {
  name?: string;
  command?: string;
  args?: string;
  env: string[];
}

export function reviewerFrom(
  { name, command, args, env, ...rest }: Given,
  environment: NodeJS.ProcessEnv,
): Reviewer | undefined {
  if (name === undefined && command === undefined) return undefined;
  const unset = env.find((variable) => environment[variable] === undefined);
  if (unset !== undefined) throw new Error(`COUNTERSIGN_REVIEWER_ENV lists ${unset}, which is not set`);
  const given = { ...rest, env: Object.fromEntries(env.map((variable) => [variable, environment[variable] ?? ''])) };
  if (command !== undefined) return { ...customRunner(name ?? 'reviewer', command), ...given };
  if (name !== undefined && isAgent(name)) return { ...presetRunner(name, 'review', args), ...given };
  throw new Error(
    `COUNTERSIGN_REVIEWER must be one of ${AGENTS.join(', ')}, unless COUNTERSIGN_REVIEWER_COMMAND is set`,
  );
}

/** The file is read for each review, so `init --review` needs no restart. */
export function ownReviewerOf(file: string | undefined, repository: string | undefined): Reviewer | undefined {
  const all = file === undefined ? undefined : readPrivateJson<Record<string, OwnReviewer>>(file);
  const [, own] = Object.entries(all ?? {}).find(([name]) => name === repository) ?? [];
  return own && { ...presetRunner(own.name, 'review'), ...own, files: [], seconds: REVIEW_SECONDS };
}
