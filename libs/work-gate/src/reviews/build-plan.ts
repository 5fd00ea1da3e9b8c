import type { BuildPlan, Slice } from '@countersign/contracts/work-gate/before-editing';
import type { ReviewFinding, ReviewReport } from '@countersign/contracts/work-gate/report';
import { canonical, checkKinds } from '../checks/commands';
import { isCommand, partsOf } from '../checks/shell';
import { unfitCheck } from '../checks/unfit-check';
import { contractInForce, outOfScope } from '../contract-terms';
import type { Facts } from '../facts';
import { entriesOf, error, missing, report, unmet, warning } from '../findings';
import { covers, isWholeRepository, namesAPlace, pathsOf } from '../paths';
import { contentWords, isVague, praises, saysNone } from '../text/meaning';
import { quoted } from '../text/public-text';

const FOUNDING_DOCUMENTS = ['AGENTS.md', 'docs/architecture-contract.md', 'docs/build-plan.md'];
const MAX_DIRECTORIES = 8;
const MAX_OUTPUTS = 20;

/** An output is a file when the entry is a file name, with at most a remark in brackets; a sentence may name files that it does not touch. */
const filesOf = ({ outputs }: Slice): string[] =>
  pathsOf(entriesOf(outputs).flatMap((output) => /^(\S*\.[a-z]\w{0,9})(?: \(.*\))?$/.exec(output.trim())?.[1] ?? []));

/** A bare `cart.ts` may be meant to lie in any of the slice's directories. */
const isPlaced = (path: string): boolean => path.includes('/');

function missingParts(slice: Slice, at: string): ReviewFinding[] {
  const forbids = namesAPlace(slice.forbidden_files) || entriesOf(slice.forbidden_files).some(saysNone);
  const allows = namesAPlace(slice.allowed_directories);
  return [
    ...unmet(`${at}.goal`, slice.goal, { remedy: 'Say the one thing that this slice achieves.' }),
    ...unmet(`${at}.inputs`, slice.inputs, { remedy: 'Say what it starts from, or "none".', orNone: true }),
    ...unmet(`${at}.outputs`, slice.outputs, { remedy: 'Say what exists afterwards.' }),
    ...(allows ? [] : [missing(`${at}.allowed_directories`, 'List the directories in which it may make changes.')]),
    ...(forbids ? [] : [missing(`${at}.forbidden_files`, 'List what it must not touch, or "none".')]),
    ...unmet(`${at}.checks`, slice.checks, { remedy: 'List the commands that show it is done.' }),
    ...unmet(`${at}.stop_condition`, slice.stop_condition, { remedy: 'Say when work on it stops.' }),
  ];
}

/** "Fix the build" is bounded by the files that come of it. "Make it better" and "the whole app" never are. */
function hasNoBounds(goal: string, files: string[]): boolean {
  const isTotal = /\b(?:everything|whole|entire)\b/i.test(goal);
  if (isTotal && goal.split(',').length > 3) return true;
  return contentWords(goal).size > 0 && isVague(goal) && (isTotal || praises(goal) || files.length === 0);
}

function whyTooBroad(slice: Slice): string | undefined {
  const { goal = '' } = slice;
  const directories = pathsOf(slice.allowed_directories);
  if (hasNoBounds(goal, filesOf(slice))) return `The goal ${quoted(goal)} has no bounds.`;
  if (directories.length > MAX_DIRECTORIES) return `It may change more than ${MAX_DIRECTORIES} directories.`;
  if (entriesOf(slice.outputs).length > MAX_OUTPUTS) return `It has more than ${MAX_OUTPUTS} outputs.`;
  if (directories.some(isWholeRepository) && filesOf(slice).length === 0) {
    return 'It may change the whole repository, and its outputs name no file.';
  }
  return undefined;
}

function judgeReach(slice: Slice, at: string): ReviewFinding[] {
  const directories = pathsOf(slice.allowed_directories);
  const allowed = covers(directories);
  const forbidden = covers(pathsOf(slice.forbidden_files));
  const files = filesOf(slice);
  const remedy = 'Move it to a slice that may change it, or correct the lists.';
  const tooBroad = whyTooBroad(slice);
  return [
    ...(tooBroad ? [error('slice_too_broad', at, tooBroad, 'Split it into slices with one goal each.')] : []),
    ...[...files, ...directories]
      .filter(forbidden)
      .map((path) => error('slice_touches_forbidden', at, `It both changes and forbids ${quoted(path)}.`, remedy)),
    ...files
      .filter((path) => directories.length > 0 && isPlaced(path) && !allowed(path))
      .map((path) => error('slice_leaves_directories', at, `${quoted(path)} is outside its directories.`, remedy)),
  ];
}

/** A slice may run part of a known check, as `npm test -- cart` does. */
function judgeCheck(check: string, at: string, known: string[]): ReviewFinding[] {
  const unfit = unfitCheck(check, at);
  const command = canonical(check);
  const isKnown = (part: string): boolean => known.flatMap(partsOf).some((other) => `${part} `.startsWith(`${other} `));
  if (unfit.length > 0 || partsOf(command).every(isKnown)) return unfit;
  if (known.length > 0) {
    const remedy = `Use one of ${known.slice(0, 10).map(quoted).join(', ')}.`;
    return [error('check_invented', at, `${quoted(check)} is not a known check.`, remedy)];
  }
  if (isCommand(command) && Object.values(checkKinds).some((kind) => kind.test(command))) return [];
  const remedy = 'List the checks that the repository has in available_checks.';
  return [warning('check_unconfirmed', at, `Nothing shows that ${quoted(check)} exists.`, remedy)];
}

export function reviewBuildPlan(plan: BuildPlan, facts: Facts): ReviewReport {
  const { slices = [] } = plan;
  const contract = contractInForce(plan.contract, facts);
  const declared = contract.checks.length > 0 ? contract.checks : entriesOf(plan.available_checks);
  const known = [...declared, ...(facts.task?.step_commands ?? [])].map(canonical);
  const files = slices.flatMap(filesOf);
  const outputs = slices.flatMap(({ outputs }) => entriesOf(outputs)).join('\n');
  const unwritten = plan.new_repository ? FOUNDING_DOCUMENTS.filter((path) => !outputs.includes(path)) : [];
  return report('review_build_plan', [
    ...(slices.length === 0 ? [missing('slices', 'Break the work into slices that can each be checked.')] : []),
    ...contract.findings,
    ...slices.flatMap((slice, index) => [
      ...missingParts(slice, `slices[${index}]`),
      ...judgeReach(slice, `slices[${index}]`),
      ...entriesOf(slice.checks).flatMap((check) => judgeCheck(check, `slices[${index}].checks`, known)),
    ]),
    ...files.filter((path) => isPlaced(path) && !contract.permits(path)).map(outOfScope),
    ...unwritten.map((path) =>
      error('document_missing', path, 'A new repository needs this file.', 'Add it to the outputs of the first slice.'),
    ),
  ]);
}
