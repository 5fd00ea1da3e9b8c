import { posix } from 'node:path';
import type { RunResult } from '@countersign/contracts/run';
import type { Layout } from '@countersign/repo/paths/layout';
import { Usage } from '@countersign/repo/paths/usage';
import type { AbsentPart, Brief, ReadyStep } from './brief';
import type { Hold } from './remarks';
import type { Results, Run } from './runs';
import { some } from './wording';

const WORD = /[\p{L}\p{N}_@+-]+/gu;
const IMPORT = /^\s*(?:from|import|use|mod|source|require|#\s*include)\b.*/gm;

/** Whether the parts of the path follow one another in a text, as they also do in the name of a module. */
function spells(text: string, path: string): boolean {
  const wordsOf = (words: string): string => ` ${words.match(WORD)?.join(' ') ?? ''} `;
  return text.includes(posix.parse(path).name) && wordsOf(text).includes(wordsOf(path));
}

/** Whether a command is given a folder that holds the path. */
const searches = (command: string, path: string): boolean =>
  command.split(/[\s"';]+/).some((word) => path.startsWith(`${word.replace(/^\.\/|\/\**$/g, '')}/`));

/**
 * The test, product code or step's script that has the path in quotes or in an import. It need not spell out the folders
 * that it lies in itself.
 */
function codeNaming(layout: Layout, steps: ReadyStep[], path: string): string | undefined {
  const name = posix.basename(path);
  const { testSide, product } = new Usage(layout, new Set());
  return [...testSide, ...product, ...steps.flatMap(({ named }) => [...(named?.run ?? [])])].find((file) => {
    const text = layout.textOf(file);
    if (!text.includes(name) || !layout.isCode(file)) return false;
    const [quoted, folders] = [layout.namesIn(new Set([file])), file.split('/')];
    const isQuoted = quoted.has(name) && path.split('/').every((part) => quoted.has(part) || folders.includes(part));
    return isQuoted || spells((text.match(IMPORT) ?? []).join('\n'), path);
  });
}

const absentIn = ({ change }: Brief): AbsentPart[] => change?.checkout?.absent ?? [];

/** A judgement starts again after each run, and this reads all the code. */
const needs = new WeakMap<Brief, string | undefined>();

/** Why no step may run: it would pass or fail on something that is not there. */
export function neededPart(brief: Brief): string | undefined {
  if (!needs.has(brief))
    needs.set(
      brief,
      absentIn(brief)
        .map((part) => whyNeeded(brief, part))
        .find(Boolean),
    );
  return needs.get(brief);
}

function whyNeeded({ steps, change }: Brief, { path, why, reason }: AbsentPart): string | undefined {
  if (why === 'unapproved' || !change) return undefined;
  const step = steps.find(
    ({ named, command }) => named && (spells(command, path) || (why === 'unfetched' && searches(command, path))),
  );
  if (step) return `Step ${step.name} needs ${path}, which ${reason}`;
  const file =
    why === 'unfetched' &&
    (codeNaming(change.base.layout, steps, path) ?? codeNaming(change.claim.layout, steps, path));
  return file ? `${file} needs ${path}, which ${reason}` : undefined;
}

/** What the claim did to the addresses of submodules and LFS files, and what was not run because of it. */
export function checkoutHolds(brief: Brief): Hold[] {
  const unrun = absentIn(brief)
    .filter(({ why }) => why === 'unapproved')
    .map(({ path }) => ({ path, reason: `The steps ran without ${path}.` }));
  const holds = [...(brief.change?.checkout?.holds ?? []), ...unrun];
  return holds.map(({ path, reason }) => ({ code: 'tests_changed', reason, paths: [path] }));
}

const failsWithout = ({ path, reason }: AbsentPart): string => `A step fails without ${path}, which ${reason}`;

/** Why runs that failed cannot be judged: one of them speaks of a submodule that is not there. */
export function missedPart(brief: Brief, runs: Run[]): string | undefined {
  const isMissed = ({ path, why }: AbsentPart): boolean =>
    why === 'unfetched' &&
    runs.some(({ failure, summary, log }) => failure && spells(`${summary.actual}\n${log}`, path));
  const missed = absentIn(brief).find(isMissed);
  return missed && failsWithout(missed);
}

export function absenceNote(absent: AbsentPart[]): string {
  const paths = [...new Set(absent.map(({ path }) => path))];
  return `The steps ran without ${some(paths)}. ${paths.length > 1 ? 'The first' : 'That'} ${absent[0]?.reason}`;
}

/** A verdict names what was left out, and a failure that may be for want of it is no strike. */
export function withAbsentParts(brief: Brief, results: Results, verdict: RunResult): RunResult {
  const absent = absentIn(brief);
  if (absent.length === 0) return verdict;
  const blamed = verdict.outcome === 'failed' ? absent.find(({ why }) => why === 'unapproved') : undefined;
  const reason = blamed ? failsWithout(blamed) : missedPart(brief, [...results.values()]);
  if (reason && !verdict.findings.some(({ blocking }) => blocking))
    return { ...verdict, outcome: 'inconclusive', reason, disclosures: [], shown: undefined, evidence: undefined };
  const note = absenceNote(absent);
  const { shown, steps } = verdict;
  return {
    ...verdict,
    shown: shown && { ...shown, not_shown: [...shown.not_shown, note] },
    steps: steps.map((step) => (step.status === 'failed' ? { ...step, notes: [...(step.notes ?? []), note] } : step)),
  };
}
