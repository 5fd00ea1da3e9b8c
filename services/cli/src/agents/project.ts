import { hash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import type { Input } from '@countersign/contracts/operations';
import { findWorkTree, type WorkTree } from '@countersign/repo/git/work-tree';
import { readConnection } from '@countersign/local/connection';
import { defaultDataFolder } from '@countersign/local/folders';
import { readPrivateJson } from '@countersign/local/private-file';
import { UsageError } from '../errors';

export interface Identity {
  name: string;
  token: string;
  /** The person gave `init` this token, so it is not for `init --remove` to revoke. */
  given?: true;
}

/** What `init` keeps for a repository. It lies in the data folder, so no edit in the repository changes what is checked. */
export interface Project {
  url: string;
  /** The server is this machine's `countersign up`, which takes another port when its own is in use. */
  local: boolean;
  repository: string;
  person: Identity;
  agents: Record<string, Identity>;
  accept: Input<'create_task'>['accept_disclosures'];
  /** A reviewer agent judges each turn against its prompts. */
  review?: boolean;
}

export interface DataOptions {
  data?: string;
}

export const dataFolder = ({ data }: DataOptions): string => resolve(data || defaultDataFolder());

export const keyOf = (path: string): string => hash('sha256', path).slice(0, 16);

export const projectFolder = (options: DataOptions, { gitFolder }: WorkTree): string =>
  join(dataFolder(options), 'projects', keyOf(gitFolder));

/** What a clone's bundles are known by, since a team's clones share a repository on the server. */
export const senderOf = (projectFolder: string): string => keyOf(`${hostname()} ${projectFolder}`);

export const projectFile = (options: DataOptions, tree: WorkTree): string =>
  join(projectFolder(options, tree), 'project.json');

/** Every repository that is set up with this data folder, but for the work tree's. */
export function projectsIn(options: DataOptions, except?: WorkTree): Project[] {
  const folder = join(dataFolder(options), 'projects');
  return (existsSync(folder) ? readdirSync(folder) : [])
    .map((name) => join(folder, name, 'project.json'))
    .filter((file) => !except || file !== projectFile(options, except))
    .flatMap((file) => readPrivateJson<Project>(file) ?? []);
}

/** An agent may have left the repository by the time it stops, but says in these where it started. */
const STARTED_IN = ['CLAUDE_PROJECT_DIR', 'GEMINI_PROJECT_DIR', 'QWEN_PROJECT_DIR', 'COPILOT_PROJECT_DIR'];

export async function findProject(
  options: DataOptions,
  cwd?: string,
): Promise<{ project: Project; tree: WorkTree } | undefined> {
  for (const folder of new Set([cwd, process.cwd(), ...STARTED_IN.map((name) => process.env[name])])) {
    const tree = folder ? await findWorkTree(folder) : undefined;
    const project = tree && readPrivateJson<Project>(projectFile(options, tree));
    if (!project) continue;
    const url = (project.local && readConnection(dataFolder(options))?.url) || project.url;
    return { project: { ...project, url }, tree };
  }
  return undefined;
}

export const identityOf = ({ agents }: Project, agent?: string): Identity | undefined =>
  agent === undefined ? Object.values(agents)[0] : agents[agent];

export const notSetUp = (agent?: string): UsageError =>
  new UsageError(`This repository is not set up. Run \`countersign init${agent ? ` --agent ${agent}` : ''}\` in it.`);
