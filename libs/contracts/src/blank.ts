/** U+2800 is the empty Braille cell. */
export const VISIBLE = /[^\s\p{Default_Ignorable_Code_Point}\u2800]/u;

export const isBlank = (text: string): boolean => !VISIBLE.test(text);
