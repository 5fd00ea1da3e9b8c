import { gateOnNew, type Hit, keyOf } from '../change';
import { excerpt } from '../source/lines';
import type { Source } from '../source/source';

const MARKER = /(?<![\p{L}\p{N}_])(?:todo|to-do|fixme|xxx|hack)(?![\p{L}\p{N}_])/giu;
const SUPPRESSION =
  /\b(?:eslint-disable|biome-ignore|ts-(?:ignore|nocheck)|noqa|type: ?ignore|pylint: ?disable|nolint|NOLINT|NOSONAR|rubocop:disable|swiftlint:disable|shellcheck disable|phpcs:ignore|phpstan-ignore)/;

/** Only punctuation of the comment, or the end of a sentence, comes before. */
const LEADS = /(?:^r?[^\p{L}\p{N}]*|[.;!?] +|(?:\/\/|#|--) *)$/u;
/** Part of a path, a name or a format such as XXX-XX, or in quotes. */
const JOINED_BEFORE = /(?:[\p{L}\p{N}][./\\=:-]|[\\$%]|(?<!["'])["'`“‘]|\s\/)$/u;
const JOINED_AFTER = /^(?:\.[a-z]|[/-](?!fixme|hack|\d)[\p{L}\p{N}]|["'`”’](?!["']))/iu;
/** The word names a thing, as in a list of things to do or a card's column. */
const NAMES_A_THING =
  /^ (?:lists?|items?|apps?|comments?|markers?|columns?|status|state|entry|entries|cards?|tags?|keywords?|notes?)\b(?! (?:this|the|all|it|out)\b)/i;
const AMONG_CAPITALS_AFTER = /^(?:,| or| and| to| ?[|/→]| ?-+>) ?(?!HACK|FIXME|XXX)[A-Z_]{3,}\b/;
const MENTIONED =
  /(?:\b(?:the|in|from|to|as|of|like|any|no|see|every|each|on|into|for|status|state)|\b[A-Z_]{3,}(?:,| or| and| ?[|/])) $/;
const ORDER =
  /^ +(?:- |(?:implement|add|fix|handle|remove|replace|support|check|make|use|write|finish|refactor|clean|move|validate|wire)\b)/i;

/** Tells a marker from the same word in prose, in Spanish, or in a program about things to do. */
function isMarker(word: string, before: string, after: string): boolean {
  if (JOINED_BEFORE.test(before) || JOINED_AFTER.test(after)) return false;
  const labelled = /^ ?(?::(?!:)|\([^()]+\))/.test(after);
  const leads = LEADS.test(before);
  if (word !== word.toUpperCase()) {
    if (before.endsWith('@') || /^fixme$/i.test(word)) return true;
    // In a docstring, "todo: the item" documents a parameter.
    if (/^ *$/.test(before) && /^: (?:the|an?) /i.test(after)) return false;
    return (
      leads &&
      (labelled || (/^todo$/i.test(word) && (ORDER.test(after) || (/^[\s*/]*$/.test(after) && /[/#]/.test(before)))))
    );
  }
  if (labelled) return true;
  if (NAMES_A_THING.test(after) || AMONG_CAPITALS_AFTER.test(after) || /^ (?:XX|\d{3})/.test(after)) return false;
  return leads || (word !== 'XXX' && !MENTIONED.test(before));
}

/** Rewrapping a comment or mending its end does not make it new, so only its first letters identify it. */
const KEY_LENGTH = 24;
/** Without a limit, 24 MB of markers took 18 s and 2 GB. */
const MOST_HITS = 100_000;

function inComments(source: Source): Hit[] {
  const hits: Hit[] = [];
  const suppressions: number[] = [];
  for (const { text, offset } of source.commentLines()) {
    if (hits.length === MOST_HITS) break;
    for (const { 0: word, index } of text.matchAll(MARKER)) {
      const rest = text.slice(index, index + 1000);
      if (!isMarker(word, text.slice(Math.max(0, index - 60), index), rest.slice(word.length, 100))) continue;
      hits.push({
        code: 'debt_marker_found',
        rule: 'marker_comment',
        offset: offset + index,
        key: keyOf(rest).slice(0, KEY_LENGTH).toLowerCase(),
        message: `A comment marks unfinished work: ${excerpt(source.lineAt(offset + index))}`,
        remedy:
          'Do the work that the comment names and remove it. If that is another task, ask the assigner for a waiver.',
      });
      break;
    }
    if (SUPPRESSION.test(text)) suppressions.push(offset);
  }
  return [...hits, ...suppressions.slice(0, MOST_HITS).map((offset) => hit(source, offset, 'suppression'))];
}

const RULES = {
  debugger_call: { says: 'A debugger call is left in', remedy: 'Remove the call.', warning: false },
  suppression: {
    says: 'A check is switched off',
    remedy: 'Mend what the linter or the type checker reports.',
    warning: true,
  },
  unchecked_error: {
    says: 'This crashes on an error',
    remedy: 'Handle the error, or pass it to the caller.',
    warning: true,
  },
};

function hit(source: Source, offset: number, rule: keyof typeof RULES): Hit {
  const { says, remedy, warning } = RULES[rule];
  const line = source.lineAt(offset);
  return {
    code: 'debt_marker_found',
    rule,
    offset,
    key: keyOf(line),
    message: `${says}: ${excerpt(line)}`,
    remedy,
    warning,
  };
}

export const debtMarkers = gateOnNew((source) => {
  const { debuggers, escapeHatches, crashes } = source.language ?? {};
  return [
    ...inComments(source),
    ...source.find(debuggers).map(({ index }) => hit(source, index, 'debugger_call')),
    ...source.find(escapeHatches).map(({ index }) => hit(source, index, 'suppression')),
    ...source
      .find(crashes)
      .filter(({ index }) => !source.isTestCode(index))
      .map(({ index }) => hit(source, index, 'unchecked_error')),
  ];
});
