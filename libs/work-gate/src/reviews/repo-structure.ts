import type { FileSummary, RepoStructure } from '@countersign/contracts/work-gate/before-editing';
import type { ReviewFinding, ReviewReport } from '@countersign/contracts/work-gate/report';
import { isTestPath } from '@countersign/repo/paths/names';
import { concernOfPackage, crossedBoundaries } from '../boundaries';
import { contractInForce } from '../contract-terms';
import type { Facts } from '../facts';
import { oversized } from '../file-size';
import { entriesOf, error, missing, report, warning } from '../findings';
import { cleanPath, covers, pathsOf } from '../paths';
import { contentWords } from '../text/meaning';

function mixedConcerns({ path, imports }: FileSummary): ReviewFinding[] {
  const concerns = Object.entries(concernOfPackage)
    .filter(([, pattern]) => entriesOf(imports).some((name) => pattern.test(name)))
    .map(([concern]) => concern);
  if (concerns.length < 2 || isTestPath(path)) return [];
  const message = `It imports ${concerns.join(' and ')} libraries.`;
  return [warning('mixed_concerns', path, message, 'Give each its own file.')];
}

function applyBaseline(findings: ReviewFinding[], baseline: RepoStructure['baseline'] = []): ReviewFinding[] {
  let open = findings;
  const mistakes: ReviewFinding[] = [];
  for (const { code, path, reason } of baseline) {
    if (contentWords(reason).size === 0) {
      mistakes.push(error('baseline_without_reason', path, 'An accepted finding has no reason.', 'Say why it stays.'));
      continue;
    }
    const accepted = covers(pathsOf([path]));
    open = open.filter((finding) => finding.code !== code || !accepted(finding.where));
  }
  return [...mistakes, ...open];
}

export function reviewRepoStructure(structure: RepoStructure, facts: Facts): ReviewReport {
  const files = (structure.files ?? []).map((file) => ({ ...file, path: cleanPath(file.path) }));
  const summarised =
    files.some(({ path }) => /[^.]\.\w+$/.test(path)) && files.every(({ lines }) => lines !== undefined);
  const found = [
    ...files.flatMap((file) => [...oversized(file), ...mixedConcerns(file)]),
    ...crossedBoundaries(files, pathsOf(structure.directories)),
  ];
  // What is wrong in files that the task leaves alone is not the maker's to mend.
  const { foresees = (): boolean => true } = contractInForce(undefined, facts);
  const remedy = 'Give the path, lines and imports of each source file. `countersign gate structure` makes these.';
  return report('review_repo_structure', [
    ...(summarised ? [] : [missing('files', remedy)]),
    ...applyBaseline(
      found.map((finding) => (foresees(finding.where) ? finding : { ...finding, severity: 'warning' })),
      structure.baseline,
    ),
  ]);
}
