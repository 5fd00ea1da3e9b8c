// A result as GitHub and Gitea show it. Users' text reaches the page only through `plain`, `code` and `block`.
import type { RecordedResult } from '@countersign/contracts/claim';
import { describeShown } from '@countersign/contracts/describe-shown';
import { excerpt } from '@countersign/contracts/excerpt';
import type { WrongTests } from '@countersign/contracts/kind';
import type { RunResult } from '@countersign/contracts/run';
import { type Annotation, remarksOnLines } from './annotations';
import { counted } from './counted';
import { describeCounterTest, describeWrongTests, headingOfStep, type ShownStep, stepsAsShown } from './describe';
import { inert, spelledOut } from './inert';

const fenceFor = (text: string, least: number): string =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));

/** A code span on one line. It is not for a table's cell, which a `|` in it would end. */
export function code(text: string): string {
  const shown = spelledOut(text) || ' ';
  const [fence, pad] = [fenceFor(shown, 1), /^[` ]|[` ]$/.test(shown) && /[^ ]/.test(shown) ? ' ' : ''];
  return fence + pad + shown + pad + fence;
}

/** A fenced block. It must start a line, and not be indented. */
export function block(text: string): string {
  const shown = inert(text).trimEnd();
  const fence = fenceFor(shown, 3);
  return `${fence}text\n${shown}\n${fence}`;
}

/**
 * What a forge acts on after it has parsed the Markdown, so that no backslash helps: mentions, references, addresses,
 * commit ids, emoji, mathematics and wiki links. It leaves code spans alone.
 */
const ACTIVE = /[@$]|[#!]\d|:\/\/|[Ww]{3}\.|:[\w+-]+:|\[\[|[Gg][Hh]-\d|[A-Z]-\d|\b[\da-f]{7,64}\b/;

function plainWord(word: string): string {
  if (!ACTIVE.test(word)) return word.replace(/[\\`*_[\]<>&~#!{}]/g, '\\$&');
  const [, before = '', core = word, after = ''] = /^(\(?)(.+?)([).,;]{0,3})$/s.exec(word) ?? [];
  return before + code(core) + after;
}

/** Text on one line, which may stand anywhere. A word that a forge would act on is set as code. */
export const plain = (text: string): string =>
  inert(text.replace(/\s+/g, ' ').trim())
    .replace(/[^ |]+|\|/g, (word) => (word === '|' ? '\\|' : plainWord(word)))
    .replace(/^(\d*)([-+=.):])/, '$1\\$2');

const SENTENCE_BYTES = 2000;
const NAME_BYTES = 400;
const BLOCK_BYTES = 2000;

/** Our own sentences quote code in backticks, which stays code. */
export const sentence = (text: string): string =>
  excerpt(text, SENTENCE_BYTES)
    .split(/(?<=^|\s)`([^`\n]+)`([.,;:]?)(?=\s|$)/)
    .reduce((all, part, at) => (at % 3 === 2 ? all + part : `${all} ${at % 3 ? code(part) : plain(part)}`), '')
    .trim();

const name = (text: string): string => code(excerpt(text, NAME_BYTES));
const output = (text: string): string => block(excerpt(text.trim(), BLOCK_BYTES));

interface Section {
  heading?: string;
  items: string[];
  /** The items are those of a list, and not paragraphs. */
  isList?: boolean;
}

function failedStep(step: ShownStep): string[] {
  const { expected, actual, notes = [], tests, log } = step;
  const failures = tests?.failures ?? [];
  const unlisted = (tests?.failed ?? 0) - failures.length;
  const said = [
    expected && `expected: ${expected}`,
    actual && `actual:   ${actual}`,
    ...notes.map((note) => `note: ${note}`),
  ].filter(Boolean);
  return [
    `**${plain(excerpt(headingOfStep(step), NAME_BYTES))}**${said.length > 0 ? `\n\n${output(said.join('\n'))}` : ''}`,
    ...failures.map(({ id, message }) => `✗ ${name(id)}${message.trim() ? `\n\n${output(message)}` : ''}`),
    ...(unlisted > 0 ? [`And ${counted(unlisted, 'more failing test')}.`] : []),
    // An exit code does not say why a step failed.
    ...(failures.length === 0 && log?.trim() ? [`Its output:\n\n${output(log)}`] : []),
  ];
}

const otherStep = (step: ShownStep): string =>
  [headingOfStep(step), ...(step.notes ?? [])].slice(0, 6).map(sentence).filter(Boolean).join('\n  - ');

const MARKS: Record<Annotation['level'], string> = { failure: '✗', warning: '⚠', notice: '○' };

const remark = ({ path, line, endLine, level, code: rule, message }: Annotation): string =>
  `${MARKS[level]} ${name(`${path}${line > 0 ? `:${line}` : ''}${endLine ? `-${endLine}` : ''}`)} ${name(rule)}: ${sentence(message)}`;

export interface MarkdownOptions {
  /** Whoever checked the work against the request itself. */
  reviewer?: string;
  /** The claim's. */
  wrongTests?: WrongTests;
}

function sectionsOf(result: RunResult | RecordedResult, { reviewer, wrongTests }: MarkdownOptions): Section[] {
  const { outcome, reason, disclosures, evidence, counter_tests = [] } = result;
  const steps = stepsAsShown(result.steps);
  // The gaps have a section of their own.
  const shown =
    outcome === 'passed' && describeShown({ ...result, evidence: evidence && { ...evidence, gaps: [] } }, reviewer);
  return [
    { items: reason ? [reason.trim().includes('\n') ? output(reason) : sentence(reason)] : [] },
    { items: shown ? shown.split('\n').map(sentence) : [], isList: true },
    { heading: 'What failed', items: steps.filter(({ status }) => status === 'failed').flatMap(failedStep) },
    {
      heading: 'Disclosures',
      items: [
        ...disclosures.map((each) => `${name(each.code)}: ${sentence(each.detail)}`),
        ...describeWrongTests(wrongTests).map(sentence),
      ],
      isList: true,
    },
    { heading: 'The reviewer’s counter-tests', items: counter_tests.map((each) => output(describeCounterTest(each))) },
    { heading: 'Evidence by line', items: remarksOnLines(result).map(remark), isList: true },
    { heading: 'Steps', items: steps.filter(({ status }) => status !== 'failed').map(otherStep), isList: true },
  ].filter(({ items }) => items.length > 0);
}

/** It is counted in bytes, since forges differ in what they call a character. */
const MOST_BYTES = 50_000;
/** Enough for a section's heading, and for saying what it leaves out. */
const FRAME_BYTES = 100;

const bytesOf = (item: string): number => Buffer.byteLength(item) + '- \n'.length;

/** Items are left out whole, since a cut could fall inside a fence. */
function render({ heading, items, isList }: Section, room: number): string {
  let left = room;
  const kept = items.filter((item) => bytesOf(item) <= left && (left -= bytesOf(item)) >= 0);
  return [
    heading && `### ${heading}`,
    isList ? kept.map((item) => `- ${item}`).join('\n') : kept.join('\n\n'),
    kept.length < items.length && `There was no room for ${(items.length - kept.length).toLocaleString('en-US')} more.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/**
 * What was shown and what was not, what failed, the disclosures and the evidence, in at most 50,000 characters and
 * with no top heading. Only a recorded result marks its hidden steps, so a task's result must be given as recorded.
 */
export function resultMarkdown(result: RunResult | RecordedResult, options: MarkdownOptions = {}): string {
  const sections = sectionsOf(result, options).map((section) => ({
    section,
    bytes: section.items.reduce((all, item) => all + bytesOf(item), 0),
    room: 0,
  }));
  // Each section gets an equal share, and what a short one does not need goes to the longer ones.
  let left = MOST_BYTES - sections.length * FRAME_BYTES;
  for (const [at, each] of sections.toSorted((a, b) => a.bytes - b.bytes).entries()) {
    each.room = Math.min(each.bytes, Math.floor(left / (sections.length - at)));
    left -= each.room;
  }
  return sections.map(({ section, room }) => render(section, room)).join('\n\n');
}
