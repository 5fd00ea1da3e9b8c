import type { Scope } from '@countersign/contracts/operation';

/** What a call names that says which project it is in. */
export interface Target {
  kind: 'project' | 'task' | 'notice' | 'repository';
  name: string;
}

/** The fields by which inputs name such things. */
interface Naming {
  project?: string;
  task_id?: string;
  notice_id?: string;
  name?: string;
  repository?: string | { name: string };
  supersedes?: string;
  parent?: string;
  depends_on?: string[];
  tasks?: Naming[];
}

const named = (kind: Target['kind'], name: string | undefined): Target | undefined =>
  name === undefined ? undefined : { kind, name };

const repositoryIn = ({ repository }: Naming): Target | undefined =>
  named('repository', typeof repository === 'string' ? repository : repository?.name);

const BY_SCOPE: Record<Scope, (input: Naming) => Target | undefined> = {
  task: ({ task_id }) => named('task', task_id),
  notice: ({ notice_id }) => named('notice', notice_id),
  repository: (input) => repositoryIn(input) ?? named('repository', input.name),
  project: (input) =>
    [input, ...(input.tasks ?? [])].map(repositoryIn).find(Boolean) ??
    named('task', input.supersedes ?? input.parent ?? input.depends_on?.[0]),
  projects: () => undefined,
  actors: () => undefined,
  installation: () => undefined,
};

export const targetOf = (scope: Scope, input: Naming): Target | undefined =>
  named('project', input.project) ?? BY_SCOPE[scope](input);
