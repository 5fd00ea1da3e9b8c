/**
 * What a search reads of an event. Canonical JSON puts the actor and the data first, and then the envelope's `id` and
 * `prevhash`, which nobody searches for and which would triple the index.
 */
export const SEARCHED = `(left(split_part(event, '","prevhash":"', 1), -43) || ' ' || coalesce(task_id, '') || ' ' || type)`;

/** Upper case, unlike lower case, maps a letter the same way wherever it stands in a word. */
export const wordsOf = (text: string): string[] => [...new Set(text.toUpperCase().match(/[^\s",:{}[\]]+/g))];

/** The words and "quoted phrases" of a search, each as the log's JSON spells it. */
export const termsOf = (search = ''): string[] =>
  [...search.matchAll(/"([^"]+)"|[^\s"]+/g)].map(([word, phrase]) => JSON.stringify(phrase ?? word).slice(1, -1));

function eitherCase(char: string): string {
  if (char < '\x80' && !/[a-z]/i.test(char)) return /\d/.test(char) ? char : `\\${char}`;
  return `[${[char, char.toLowerCase(), char.toUpperCase()].filter((form) => [...form].length === 1).join('')}]`;
}

/** Whether SEARCHED holds a term, whatever the database's locale. A pattern is slower, so ASCII goes without one. */
export const holdsTerm = (term: string): [sql: string, value: string] =>
  /^\p{ASCII}*$/u.test(term)
    ? [`strpos(lower(${SEARCHED} COLLATE "C"), ?) > 0`, term.toLowerCase()]
    : [`${SEARCHED} COLLATE "C" ~ ?`, [...term].map(eitherCase).join('')];
