import { AGENTS, isAgent } from '@countersign/agents/names';
import { customRunner, presetRunner, type Runner } from '@countersign/agents/presets';

export interface Reviewer extends Runner {
  /** Its model key, and whatever else the operator gives it. No step sees these. */
  env: Record<string, string>;
  files: string[];
  seconds: number;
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
