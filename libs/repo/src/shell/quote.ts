/** The text as one word of a command, whatever it holds. */
export function asWord(text: string): string {
  if (/^[\w./@:=-]+$/.test(text)) return text;
  return text.includes("'") ? `"${text.replace(/["$`\\]/g, '\\$&')}"` : `'${text}'`;
}
