import type { OperationName } from '@countersign/contracts/operations';
import { withProject } from '@countersign/client/projects';

const PROJECT = 'countersign.project';

/** Each tab has its own, so that two projects can be watched side by side. */
export const chosenProject = (): string | undefined => sessionStorage.getItem(PROJECT) ?? undefined;

export function chooseProject(name: string | undefined): void {
  if (name) sessionStorage.setItem(PROJECT, name);
  else sessionStorage.removeItem(PROJECT);
  dispatchEvent(new Event('storage'));
}

/** A link to a task, a notice or a plan must show it whichever project is chosen. */
const NAMING = ['task_id', 'notice_id', 'parent', 'related_to', 'plan'];

export function narrowed(operation: OperationName, input: object): object {
  const isNaming = Object.entries(input).some(([field, value]) => NAMING.includes(field) && value?.length > 0);
  return isNaming ? input : withProject(operation, input, chosenProject());
}
