import type { Checks } from './checks';
import type { ProjectFiles } from './project-files';

const SCRIPTS = /^(?:(?:GNUm|[Mm])akefile|[Jj]ustfile|Taskfile\.ya?ml|\.gitlab-ci\.yml|\.github\/workflows\/[^/]+)$/;

/** Whether the project's CI or its task runner has a line like this, outside a comment. */
export const isScripted = ({ paths, read }: ProjectFiles, command: RegExp): boolean =>
  paths.some((path) => SCRIPTS.test(path) && command.test(read(path).replace(/#.*/g, '')));

/** Those of the linters that the project's files ask for. */
export const configured = (linters: [name: string, command: string, isAsked: boolean][]): Checks['linters'] =>
  Object.fromEntries(linters.flatMap(([name, command, isAsked]) => (isAsked ? [[name, command]] : [])));
