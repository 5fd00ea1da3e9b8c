import type { Conditions } from '../conditions';

/**
 * What a search reads of an event. Canonical JSON puts the actor and the data first, and then the envelope's `id` and
 * `prevhash`, which nobody searches for and which would triple the index.
 */
export const SEARCHED = `(left(split_part(event, '","prevhash":"', 1), -43) || ' ' || coalesce(task_id, '') || ' ' || type)`;

/** Upper case, unlike lower case, maps a letter the same way wherever it stands in a word. */
export const wordsOf = (text: string): string[] => [...new Set(text.toUpperCase().match(/[^\s",:{}[\]]+/g))];

/** The words and "quoted phrases" of a search. */
export const termsOf = (search = ''): string[] =>
  [...search.matchAll(/"([^"]+)"|[^\s"]+/g)].map(([word, phrase]) => phrase ?? word);

/** A term as the log's JSON spells it. */
export const asJson = (term: string): string => JSON.stringify(term).slice(1, -1);

function eitherCase(char: string): string {
  if (char < '\x80' && !/[a-z]/i.test(char)) return /\d/.test(char) ? char : `\\${char}`;
  return `[${[char, char.toLowerCase(), char.toUpperCase()].filter((form) => [...form].length === 1).join('')}]`;
}

/** Lowers ASCII alone, whatever the database's locale. */
export const lowered = (text: string): string => `lower(${text} COLLATE "C")`;

/** Whether a text that is `lowered` holds a term, in either case. A pattern is slower, so ASCII goes without one. */
export const holdsTerm = (where: Conditions, text: string, term: string): string =>
  /^\p{ASCII}*$/u.test(term)
    ? `strpos(${text}, ${where.parameter(term.toLowerCase())}) > 0`
    : `${text} ~ ${where.parameter([...term].map(eitherCase).join(''))}`;

/** A task's line in a block's `titles`: its id as it is, and then all that a search reads of it. */
export const titleLine = (id: string, title: string): string =>
  `concat_ws(' ', ${id}, nullif(${lowered(id)}, ${id}), ${lowered(`translate(${title}, E'\\n', ' ')`)})`;

/** A block's `titles`, given the condition for its events. */
export const titlesOf = (inBlock: string): string => `(
  SELECT coalesce(string_agg(${titleLine('task_id', `event::json #>> '{data,contract,title}'`)}, E'\\n'), '')
  FROM events WHERE type = 'task.created' AND ${inBlock})`;
