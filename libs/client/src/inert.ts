const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Agents' text must not be able to move the cursor, or to hide or reorder a line. Line breaks and tabs stay. */
export const inert = (text: string): string =>
  text.replaceAll('\r\n', '\n').replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, escaped);

/** For text that must not pass for further lines of ours. */
export const oneLine = (text: string): string => text.replace(/[\n\t\r]/g, escaped);
