/** The text as one word of a command, whatever it holds. */
export const asWord = (text: string): string =>
  /^[\w./@:=-]+$/.test(text) ? text : `'${text.split("'").join(`'"'"'`)}'`;
