import type { FilePlan, PlannedFile } from '@countersign/contracts/work-gate/before-editing';
import type { ReviewFinding, ReviewReport } from '@countersign/contracts/work-gate/report';
import { isTestPath } from '@countersign/repo/paths/names';
import { crossedBoundaries, crossing, layerOf } from '../boundaries';
import { contractInForce, outOfScope } from '../contract-terms';
import type { Facts } from '../facts';
import { isOwnSource, oversized } from '../file-size';
import { entriesOf, error, missing, report, unmet, warning } from '../findings';
import { cleanPath, namesAPlace } from '../paths';
import { stanceOn } from '../text/stance';

const MAX_RESPONSIBILITIES = 7;
const MAX_CONCERNS = 2;

const CONCERNS = {
  'the interface': /\b(?:render\w*|ui|layout|styling)\b/,
  'the database':
    /\b(?:sql(?= quer| statement|,|$)|(?:run|execut|raw|inline)\w* sql|(?:database|db) (?:access|quer\w+|calls?|connections?(?! (?:is|status|error))|writes?)|(?:quer\w+|(?:connect|writ|sav|read|insert)\w* (?:\w+ ){0,2}(?:to|from|into)) (?:the )?(?:database|db|postgres\w*|mysql|sqlite|mongo\w*))\b(?! (?:editor|syntax|text))/,
  routing: /\b(?:routing|routes|endpoints|http handlers?)\b/,
  'sign-in': /\b(?:auth|authenticat\w+|authori[sz]ation)\b/,
  payments: /\b(?:billing|payments)\b/,
  messaging: /\b(?:send\w* e-?mails?|notifications)\b/,
};

/** A job that only joins parts up, or that asks a server, does not do what it names. */
const DELEGATES =
  /^\W*(?:mount|wir|register|re-?export|compos|link)|\b(?:call|via|through|ask)\w* (?:\w+ ){0,2}(?:api|server|endpoint)\b/i;

function missingParts({ path, purpose = '', responsibilities = [] }: PlannedFile): ReviewFinding[] {
  const remedy = 'Say why the file exists in purpose, and list what it does in responsibilities.';
  const findings = [
    ...unmet(`${path}: purpose`, purpose, { remedy }),
    ...unmet(`${path}: responsibilities`, responsibilities, { remedy }),
  ];
  return findings.length > 0 ? findings : unmet(path, [purpose, ...responsibilities], { remedy, words: 2 });
}

function judgeJobs(file: PlannedFile): ReviewFinding[] {
  const { path, purpose = '' } = file;
  if (isTestPath(path) || !isOwnSource(path)) return [];
  const jobs = entriesOf(file.responsibilities);
  const ownJobs = jobs.filter((job) => !DELEGATES.test(job)).join('\n');
  const concerns = Object.entries(CONCERNS)
    .filter(([, concern]) => stanceOn(ownJobs, concern) === 'wanted')
    .map(([name]) => name);
  const monolith = (message: string): ReviewFinding[] => [
    error('file_monolith', path, message, 'Split it into files with one job each.'),
  ];
  if (jobs.length > MAX_RESPONSIBILITIES) return monolith(`It has ${jobs.length} responsibilities.`);
  if (concerns.length > MAX_CONCERNS && jobs.join().split(',').length > MAX_CONCERNS) {
    return monolith(`It mixes ${concerns.join(', ')}.`);
  }
  if (
    [purpose, ...jobs].some((job) => /^(?:does |handles )?(?:everything|the (?:whole|entire) app\w*)\W?$/i.test(job))
  ) {
    return monolith('It is meant to do everything.');
  }
  const queries = layerOf(file) === 'ui' && concerns.includes('the database');
  return queries ? [crossing('database', path, 'It is interface code, yet one of its jobs is database access.')] : [];
}

export function reviewFilePlan(plan: FilePlan, facts: Facts): ReviewReport {
  const given = plan.files ?? [];
  const files = given
    .filter(({ path }) => namesAPlace([path]))
    .map((file) => ({ ...file, path: cleanPath(file.path) }));
  const contract = contractInForce(plan.contract, facts);
  const judgePlace = (path: string): ReviewFinding[] => {
    if (!contract.permits(path)) return [outOfScope(path)];
    if (contract.foresees?.(path) ?? true) return [];
    const remedy = 'Add it to likely_files in a new contract, or give a decision for it in the implementation review.';
    return [warning('file_not_in_contract', path, 'The contract does not foresee this file.', remedy)];
  };
  const incomplete = files.length === 0 || files.length < given.length;
  return report('review_proposed_file_plan', [
    ...(incomplete ? [missing('files', 'List each file with its path, purpose and responsibilities.')] : []),
    ...contract.findings,
    ...files.flatMap((file) => [
      ...missingParts(file),
      ...judgeJobs(file),
      ...oversized(file),
      ...judgePlace(file.path),
    ]),
    ...crossedBoundaries(files),
  ]);
}
