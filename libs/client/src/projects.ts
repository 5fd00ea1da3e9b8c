import type { Actor, Role } from '@countersign/contracts/actor';
import { unlessDefault } from '@countersign/contracts/default-project';
import type { OperationName } from '@countersign/contracts/operations';
import { takingProject } from '@countersign/contracts/routes.generated';

/** The input with this project, if the operation takes one and the input names none. */
export const withProject = (operation: OperationName, input: object, project: string | undefined): object =>
  project && takingProject.has(operation)
    ? { ...input, project: (input as { project?: string }).project ?? project }
    : input;

/** What follows the name of something to say where it is. */
export const inWords = (project: string | undefined): string => (unlessDefault(project) ? ` in ${project}` : '');

type Member = Pick<Actor, 'roles' | 'projects'>;

export const rolesAnywhere = ({ roles, projects = {} }: Member): Role[] => [
  ...new Set([...roles, ...Object.values(projects).flat()]),
];

/** Such as `viewer payments:assigner,worker`. */
export const describeRoles = ({ roles, projects = {} }: Member): string =>
  [roles.join(','), ...Object.entries(projects).map(([project, held]) => `${project}:${held.join(',')}`)]
    .filter(Boolean)
    .join(' ');
