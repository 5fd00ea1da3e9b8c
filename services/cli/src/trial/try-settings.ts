import { existsSync } from 'node:fs';
import type { Client } from '@countersign/client/client';
import { limits } from '@countersign/contracts/limits';
import { RelativePath } from '@countersign/contracts/scalars';
import type { NewTrial, TrialResult } from '@countersign/contracts/trial';
import { orNothing } from '@countersign/repo/git/git';
import { usersGit } from '@countersign/repo/git/work-tree';
import { followTrial } from '../follow-trial';

/** What came of asking for a trial: its result, or why there was none. */
export type Tried = TrialResult | { untried: string };

/** The names alone, with a folder for all that is in it, and the shallowest first. */
async function ignoredIn(folder: string): Promise<string[]> {
  const question = ['ls-files', '--others', '--ignored', '--exclude-standard', '--directory', '-z'];
  const listing = existsSync(folder) ? await orNothing(usersGit(question, folder)) : undefined;
  return (listing?.split('\0') ?? [])
    .map((path) => path.replace(/\/$/, ''))
    .filter((path) => RelativePath.safeParse(path).success)
    .sort((a, b) => a.split('/').length - b.split('/').length);
}

export const trySettings = async (client: Client, trial: NewTrial): Promise<Tried> =>
  followTrial(client, {
    ...trial,
    ignored: [...(trial.ignored ?? []), ...(await ignoredIn(trial.repository.url))].slice(0, limits.listItems),
  });

export const resultOf = (tried: Tried | undefined): TrialResult | undefined =>
  tried && 'outcome' in tried ? tried : undefined;
