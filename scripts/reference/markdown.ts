import { eventData } from '@countersign/contracts/event';
import { limits } from '@countersign/contracts/limits';
import { errorCodes } from '@countersign/contracts/problem';
import { publicOperations } from './schemas';

const LIMITS: Record<keyof typeof limits, string> = {
  httpBodyBytes: 'An HTTP request’s body',
  natsMessageBytes: 'A NATS message, either way',
  callsPerMessage: 'Calls in a NATS message',
  nesting: 'Levels of nesting in a call',
  valuesPerCall: 'JSON values in a call',
  eventBytes: 'An event, and so a contract without its hidden steps',
  nameLength: 'Characters in a name or an id',
  titleLength: 'Characters in a title',
  textLength: 'Characters in a summary, a criterion, a command or notes',
  reasonLength: 'Characters in the reason for releasing a task or declining a proposal',
  criteria: 'Criteria of a task',
  labels: 'Labels of a task',
  proposals: 'Follow-ups proposed on one task',
  openProposals: 'Those of them that wait for an answer',
  tasksPassedOver: 'Tasks that an assignment passes over before it answers that there is none',
  leaseSeconds: 'Seconds of a lease',
  testsPerCriterion: 'Tests that a claim names for one criterion',
  wrongTests: 'Tests that a claim calls wrong',
  counterTests: 'Counter-tests in a reviewer’s answer',
  counterTestBytes: 'A counter-test, with its files',
  keptCounterTests: 'Counter-tests that a task keeps; then the oldest go',
  steps: 'Steps of a task',
  listItems: 'Items in any other list; checks and waivers of a task',
  trialBytes: 'A trial, with its steps and ignored paths',
  stepsBytes: 'A task’s steps together, with their files',
  replacedClaims: 'Held claims of a task that its maker can replace',
  pushesPerTask: 'Claims on a pull request’s own task, after which a successor takes over',
  precedentsBytes: 'What approvals have made stand in a repository',
  flakyTestsBytes: 'The flaky tests that a repository remembers; then the oldest go',
  evidenceItems: 'Pieces of evidence on a claim',
  evidenceBytes: 'A claim’s evidence together',
  bundleBytes: 'A git bundle',
  bundlePartBytes: 'A part of a bundle',
  bundleObjects: 'Git objects in a bundle',
  repositoryBundleBytes: 'All the bundles of one repository',
  tasksPerCombination: 'Tasks that one commit is checked for',
  triesOfCombination: 'Tries at checking one commit for the same tasks',
  tasksPerPlan: 'Tasks in a plan',
  edgesPerPlan: 'Entries of `depends_on` in a plan',
  pageSize: 'Items on a page',
  waitSeconds: 'Seconds that a call can wait',
  tokenSeconds: 'Seconds of a token’s `expires_in`',
  issuedTokenSeconds: 'Seconds of an issuer’s `token_lifetime`',
  usualStepSeconds: 'Seconds for a command, unless it or its repository gives a timeout',
  stepSeconds: 'Seconds of a step’s `timeout` or `within`',
  stepLogBytes: 'The log that is kept of a step (its start and its end)',
  diffBytes: 'The diff that is kept of a claim (it says what it leaves out)',
  queuedCommands: 'Commands waiting in a replica; then 503',
  callsPerActor: 'An actor’s calls in flight on a replica; then 429',
  heldPerActorBytes: 'The input of those calls together; then 429',
  heldBytes: 'The input of all calls in flight on a replica; then 503',
};

const table = (heading: string[], rows: (string | number)[][]): string =>
  [heading, heading.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');

function amount(name: string, value: number): string {
  if (!name.endsWith('Bytes')) return value.toLocaleString('en');
  return value >= 2 ** 20 ? `${value / 2 ** 20} MiB` : `${value / 2 ** 10} KiB`;
}

export function markdown(): string {
  const operations = publicOperations.map(([name, { route, roles, summary }]) => {
    const actors = roles.filter((role) => !role.startsWith('service:'));
    return [`\`${name}\``, `\`${route}\``, actors.length === 4 ? 'any' : actors.join(', '), summary];
  });
  return `# Reference

Written by \`npm run generate\`. [openapi.json](openapi.json) and [asyncapi.json](asyncapi.json) have every field.

## Operations

An admin has every role. Past the role, [the rules](lifecycle.md) decide by the caller's relation to the task.

${table(['Operation', 'HTTP', 'Role', 'What it does'], operations)}

## Errors

${table(
  ['Code', 'Status', 'Meaning'],
  Object.entries(errorCodes).map(([code, [status, title]]) => [`\`${code}\``, status, title]),
)}

## Events

${Object.keys(eventData)
  .map((type) => `\`${type}\``)
  .join(', ')}.

## Limits

Past a limit a call is refused at once, and nothing is stored. A pool's own limits on time, memory and disk are [its settings](verifiers.md).

${table(
  ['What', 'Limit'],
  Object.entries(limits).map(([name, value]) => [LIMITS[name as keyof typeof limits], amount(name, value)]),
)}
`;
}
