import { type OutputCheck, SELF_UNVERIFIED, type Task } from '@countersign/contracts/task';

export const withItem = <Item>(items: Item[] = [], item: Item): Item[] =>
  items.includes(item) ? items : [...items, item];

/** What changes in a task when someone becomes one of its makers. */
export function maker(task: Task, name: string, team: string | undefined): Partial<Task> {
  const makers = {
    makers: withItem(task.makers, name),
    maker_teams: team ? withItem(task.maker_teams, team) : task.maker_teams,
  };
  return { ...makers, checks: task.checks?.map((check) => labelled(check, makers)) };
}

export function labelled(
  check: OutputCheck,
  { makers, maker_teams = [] }: Pick<Task, 'makers' | 'maker_teams'>,
): OutputCheck {
  const own = makers.includes(check.by) || (check.team !== undefined && maker_teams.includes(check.team));
  return own ? { ...check, label: SELF_UNVERIFIED } : check;
}
