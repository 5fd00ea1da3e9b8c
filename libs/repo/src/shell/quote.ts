/** The text as one word of a command, whatever it holds. */
export const asWord = (text: string): string =>
  /^[\w./@:=-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

/** A command as a person would type it, with only the words that need it quoted. */
export const shellLine = (words: string[]): string => words.map(asWord).join(' ');
