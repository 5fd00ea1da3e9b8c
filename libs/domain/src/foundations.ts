import type { Foundation } from '@countersign/contracts/foundation';
import type { Task } from '@countersign/contracts/task';
import { isSetByMaker } from './standing';

export type ReadTask = (id: string) => Promise<Task>;

/** The verified task that counts in a line of succession, and the verified ones that it took the place of. */
interface Line {
  task: Task;
  earlier: Task[];
}

const isVerified = ({ status }: Task): boolean => status === 'verified';
const edgesOf = ({ depends_on, children }: Task): string[] => [...depends_on, ...children];
const unlandedBeneath = ({ claims }: Task): string[] =>
  claims.at(-1)?.result?.stacked?.work.map(({ task_id }) => task_id) ?? [];

async function predecessorsOf({ supersedes }: Task, read: ReadTask): Promise<Task[]> {
  const before = supersedes === undefined ? undefined : await read(supersedes);
  return before ? [...(await predecessorsOf(before, read)), before] : [];
}

/** The verified tasks in a line of succession, the oldest first. Only the edges of an open task move to a successor. */
async function verifiedInLine(id: string, read: ReadTask): Promise<Task[]> {
  let last = await read(id);
  while (last.superseded_by) last = await read(last.superseded_by);
  return [...(await predecessorsOf(last, read)), last].filter(isVerified);
}

/** The latest task counts. A verdict stays with the one that it was given on, until a successor is on a branch. */
async function lineOf(id: string, judgedWith: string[], read: ReadTask): Promise<Line | undefined> {
  const line = await verifiedInLine(id, read);
  const isJudged = ({ id }: Task): boolean => judgedWith.includes(id);
  const task = line.some(isJudged)
    ? line.findLast((each) => isJudged(each) || (each.landed && !each.reverted))
    : line.at(-1);
  return task && { task, earlier: line.slice(0, line.indexOf(task)) };
}

/** The successor that a regression opens waits on nothing, and still needs the code that the work was judged with. */
const beneath = ({ task, earlier }: Line): string[] => [
  ...edgesOf(task),
  ...[...earlier.filter(({ regression, landed }) => regression && !landed), task].flatMap(unlandedBeneath),
];

function foundationOf({ task, earlier }: Line): Omit<Foundation, 'needed'> | undefined {
  const { commit, bundle, result } = task.claims.at(-1) ?? {};
  if (!commit || !result?.base) return undefined;
  return {
    ...{ task_id: task.id, commit, base: result.base, forks: result.stacked?.forks },
    ...{ bundled: bundle ? true : undefined, landed: task.landed?.commit, reverted: task.reverted?.commit },
    replaces: earlier.flatMap(({ claims }) => claims.at(-1)?.commit ?? []),
  };
}

/**
 * The verified work in a task's repository that it builds on, however far down, each after what it builds on in turn.
 * A task elsewhere gives no code, and is followed to what it builds on.
 *
 * The base supplies the files that judge a claim, so a maker must have no way into it. Work that one of the task's makers
 * assigned or proposed is left out until the followed branch has it. So is work that was judged with it, whose commit may hold it.
 */
export async function foundationsOf(task: Task, read: ReadTask): Promise<Foundation[]> {
  const { name, follow } = task.repository ?? {};
  if (name === undefined) return [];
  const found: Omit<Foundation, 'needed'>[] = [];
  const [seen, needed, latest] = [new Set([task.id]), new Set<string>(), new Map<string, Promise<Line | undefined>>()];
  const judgedWith = isVerified(task) ? [...edgesOf(task), ...unlandedBeneath(task)] : [];
  const isByMaker = (work: Task): boolean => isSetByMaker(task, work);
  const mayHoldMakersWork = async (work: Task): Promise<boolean> =>
    [work, ...(await Promise.all(unlandedBeneath(work).map(read)))].some(isByMaker);

  async function visit(ids: string[], isNeeded: boolean): Promise<void> {
    for (const id of ids) if (!latest.has(id)) latest.set(id, lineOf(id, judgedWith, read));
    for (const line of await Promise.all(ids.map((id) => latest.get(id)))) {
      if (!line) continue;
      const { id, repository, landed } = line.task;
      if (isNeeded) needed.add(id);
      if (seen.has(id)) continue;
      seen.add(id);
      const isHere = repository?.name === name;
      const isFollowed = isHere && landed !== undefined && landed.branch === follow;
      // The branch has whatever such work found in its own base, so a long history is not read again for each claim.
      const isOnBranch = isFollowed && repository?.follow === follow;
      // The edges of a contract that a maker wrote are that maker's choice too.
      if (!isByMaker(line.task))
        await visit(isOnBranch ? unlandedBeneath(line.task) : beneath(line), isHere ? !landed : isNeeded);
      const foundation = isHere && (isFollowed || !(await mayHoldMakersWork(line.task))) && foundationOf(line);
      if (foundation) found.push(foundation);
    }
  }

  const own = { task: { ...task, claims: [] }, earlier: await predecessorsOf(task, read) };
  await visit(beneath(own), true);
  return found.map((each) => ({
    ...each,
    needed: needed.has(each.task_id),
    child: task.children.includes(each.task_id) || undefined,
  }));
}

/** The verified work that has superseded this in its repository, the oldest first. */
export async function successorsOf({ task_id, needed }: Foundation, read: ReadTask): Promise<Foundation[]> {
  const line = await verifiedInLine(task_id, read);
  const from = line.findIndex(({ id }) => id === task_id);
  return line.flatMap((task, at) => {
    const isLater = at > from && task.repository?.name === line[from]?.repository?.name;
    const foundation = isLater && foundationOf({ task, earlier: line.slice(0, at) });
    return foundation ? { ...foundation, needed } : [];
  });
}
