import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentName } from '@countersign/agents/names';
import { agentKey } from '@countersign/agents/setup/shared-invocation';
import { orNothing } from '@countersign/repo/git/git';
import { usersGit, type WorkTree } from '@countersign/repo/git/work-tree';

/** Whether a git command succeeds. */
export const asks = async (args: string[], root: string): Promise<boolean> =>
  (await orNothing(usersGit(args, root))) !== undefined;
export const isIgnored = (root: string, path: string): Promise<boolean> => asks(['check-ignore', '--', path], root);
export const isTracked = (root: string, path: string): Promise<boolean> =>
  asks(['ls-files', '--error-unmatch', '--', path], root);
export const isAsCommitted = async (root: string, path: string): Promise<boolean> =>
  existsSync(join(root, path)) && (await isTracked(root, path)) && asks(['diff', '--quiet', 'HEAD', '--', path], root);
export const isConfigured = (root: string, agent: AgentName): Promise<boolean> =>
  asks(['config', '--local', agentKey(agent)], root);

export const excludeFile = ({ gitFolder }: WorkTree): string => join(gitFolder, 'info', 'exclude');
const linesOf = (text: string): string[] => text.split(/\r?\n/);

export const withRules = (text: string, paths: string[]): string =>
  paths
    .filter((path) => !linesOf(text).includes(`/${path}`))
    .reduce((now, path) => `${now}${/[^\n]$/.test(now) ? '\n' : ''}/${path}\n`, text);

/** Rules that the file's `original` had are the person's. */
export const withoutRules =
  (paths: string[]) =>
  (text: string, original = ''): string => {
    const ours = paths.map((path) => `/${path}`).filter((rule) => !linesOf(original).includes(rule));
    return text.replace(/^(.*)\r?\n/gm, (line, rule: string) => (ours.includes(rule) ? '' : line));
  };
