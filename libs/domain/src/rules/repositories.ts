import { limits } from '@countersign/contracts/limits';
import type { Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import type { Allowances, Repository } from '@countersign/contracts/repository';
import { jsonBytes } from '@countersign/contracts/shorten-result';
import type { Task } from '@countersign/contracts/task';
import { requireSource } from '../access/sources';
import { type Decision, invalid, notFound } from '../decision';
import { latestThatFit } from '../evolve-repository';
import { stepsOf } from '../floor';
import { eachAllowance, isSameAllowance } from '../precedents';
import { contentOf } from '../same-steps';
import { isMaker, isSetByMaker, mayMakeStand } from '../standing';
import { type NewStep, signSteps } from '../steps';

type StepsField = 'default_steps' | 'required_steps';
type NewRepository = Omit<Parsed<'register_repository'>, StepsField | 'project'> &
  Partial<Record<StepsField, NewStep[]>>;
type NewFloor = Pick<NewRepository, keyof Parsed<'set_floor'>>;

const registered = ({ registry }: Decision, name: string): Repository =>
  registry.repositories.get(name) ?? notFound(`There is no repository ${name}.`);

/** Without what the repository has learned, which has events of its own. */
function settingsOf(decision: Decision, name: string): Omit<Repository, 'project' | 'precedents' | 'flaky_tests'> {
  const { project, precedents, flaky_tests, ...settings } = registered(decision, name);
  return settings;
}

const whatIsGiven = <Input extends object>(input: Input): Input =>
  Object.fromEntries(Object.entries(input).filter(([, value]) => value !== undefined)) as Input;

function refuseProves(steps: NewStep[], field: StepsField): void {
  const index = steps.findIndex(({ proves }) => proves?.length);
  if (index < 0) return;
  const kind = field.replace('_steps', '');
  invalid(
    `/${field}/${index}/proves`,
    `a ${kind} step serves every task, and so knows no criteria. Give it on a step of the task`,
  );
}

function save(decision: Decision, input: NewRepository, kept: Partial<Repository> = {}): Repository {
  const { default_steps = [], required_steps, ...rest } = input;
  const { name: author } = decision.caller;
  requireSource(decision.installation, decision.identity, decision.project, rest.url);
  refuseProves(default_steps, 'default_steps');
  refuseProves(required_steps ?? [], 'required_steps');
  const defaults = kept.default_steps ?? signSteps(default_steps, author);
  // A known failure may name the default step that a required one now stands for.
  const named = required_steps?.map((step, index) => ({
    ...step,
    name: step.name ?? defaults.find((each) => contentOf(each) === contentOf(step))?.name ?? `required-${index + 1}`,
  }));
  const saved = {
    ...kept,
    ...rest,
    default_steps: defaults,
    ...(named && { required_steps: signSteps(named, author) }),
  };
  const names = stepsOf(saved).map(({ name }) => name);
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice) invalid('/default_steps', `a required step is called ${twice} too, and does something else`);
  decision.emit('repository.saved', undefined, saved);
  return registered(decision, rest.name);
}

export function registerRepository(decision: Decision, input: NewRepository): Repository {
  if (decision.installation.repositories.has(input.name))
    throw new Problem('E_ALREADY_EXISTS', `There is a repository ${input.name} already.`);
  return save(decision, input);
}

/**
 * The set-up and the default steps are replaced. All else stays where it is left out, so that a new set-up command
 * brings back no old failure.
 */
export function updateRepository(decision: Decision, input: NewRepository): Repository {
  const { setup, default_steps, ...kept } = settingsOf(decision, input.name);
  return save(decision, whatIsGiven(input), kept);
}

export function setFloor(decision: Decision, input: NewFloor): Repository {
  const kept = settingsOf(decision, input.name);
  const { name, ...floor } = whatIsGiven(input);
  if (Object.keys(floor).length === 0) invalid('', 'names no part of the floor, and no branch');
  return save(decision, { name, url: kept.url, ...floor }, kept);
}

/** A name that is not there is refused, since a slip of the pen would leave standing what was meant to go. */
export function forgetInRepository(decision: Decision, { name, ...gone }: Parsed<'forget_in_repository'>): Repository {
  const { precedents = [], flaky_tests = [], ...settings } = registered(decision, name);
  const present = [...eachAllowance(settings), ...precedents];
  const [asked, tests] = [eachAllowance(gone), gone.flaky_tests ?? []];
  if (asked.length + tests.length === 0) invalid('', 'names nothing to forget');
  const missing = [
    ...asked.flatMap((each) => (present.some((other) => isSameAllowance(each, other)) ? [] : each.value)),
    ...tests.filter((test) => !flaky_tests.includes(test)),
  ];
  if (missing.length > 0) notFound(`${name} has no such entry: ${missing.join(', ')}. Write each as it is listed.`);
  decision.emit('repository.forgot', undefined, { repository: name, ...gone });
  return registered(decision, name);
}

/** Records what the approval of this task's claim makes stand. */
export function setPrecedents(decision: Decision, task: Task, stand: Allowances): void {
  const { caller } = decision;
  const { name } = task.repository ?? invalid('/stand', `${task.id} has no repository`);
  if (!mayMakeStand(task, caller))
    throw new Problem('E_FORBIDDEN', `Only an admin can make an approval stand for ${name}. Approve without that.`);
  stand.accept?.forEach(({ code }, index) => {
    if (!task.disclosures.some((disclosure) => disclosure.code === code))
      invalid(`/stand/accept/${index}/code`, `this claim does not disclose ${code}`);
  });
  for (const allowance of eachAllowance(stand)) {
    const { precedents = [] } = registered(decision, name);
    if (precedents.some((each) => each.by === caller.name && isSameAllowance(each, allowance))) continue;
    decision.emit('precedent.set', task.id, { repository: name, ...allowance });
  }
  if (jsonBytes(registered(decision, name).precedents ?? []) > limits.precedentsBytes) {
    throw new Problem(
      'E_TOO_LARGE',
      `A repository may hold at most ${limits.precedentsBytes} bytes of precedents. Name files or globs, or have ${name} forget some.`,
    );
  }
}

/** A maker who chose the base, or wrote a step, could make any test look flaky to every later claim. */
export function rememberFlakiness(decision: Decision, task: Task, seen: string[] = []): void {
  if (!task.repository || seen.length === 0) return;
  if (isSetByMaker(task) || task.verification_steps.some(({ author }) => isMaker(task, author))) return;
  const { name, flaky_tests = [] } = registered(decision, task.repository.name);
  const tests = latestThatFit([...new Set(seen)].filter((test) => !flaky_tests.includes(test)));
  if (tests.length > 0) decision.emit('flakiness.seen', task.id, { repository: name, tests });
}
