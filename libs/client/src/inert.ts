const escaped = (char: string): string =>
  char.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Agents' text must not be able to move the cursor, or to hide or reorder a line. Line breaks and tabs stay. */
export const inert = (text: string): string =>
  text.replaceAll('\r\n', '\n').replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, escaped);

/** For text that must not pass for further lines of ours. */
export const oneLine = (text: string): string => text.replace(/[\n\t\r]/g, escaped);

/** Characters that take no room, or that end a line only for a compiler. The one that colours an emoji is no such thing. */
const UNSEEN = /(?!(?<=\p{Extended_Pictographic})\uFE0F)[\p{Default_Ignorable_Code_Point}\p{Zl}\p{Zp}\n]/gu;

/** For a line of code or a path that someone judges, where no character may go unseen. */
export const spelledOut = (text: string): string => inert(text.replace(UNSEEN, escaped));
