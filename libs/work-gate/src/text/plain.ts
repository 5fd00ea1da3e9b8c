import { stripVTControlCharacters } from 'node:util';

const BARE_CONTRACTION = /\b(ca|could|did|do|does|had|has|have|is|are|was|were|wo|would|should)nt\b/g;
const MARKUP = /~~[^~\n]{1,200}~~|[`*]|<\/?(?:b|i|em|strong|code)>|(?<![\p{L}\p{N}_])_{1,2}|_{1,2}(?![\p{L}\p{N}_])/gu;
/** Lines often stand alone without a full stop, so a break is taken for wrapping only where a sentence cannot end or start. */
const WRAPPED =
  /(?<=,|n't|\b(?:not|(?<!: )no|never|longer|still|to|the|and|or|do|does|did|is|are|was|were|use|want|without)) ?\n(?=\p{L})|(?<=\p{L}) ?\n(?=(?:not|fail(?:s|ed)?|pass(?:es|ed)?|do|does|did|is|are|was|were|still)\b(?! ?(?:[\d:]|ok\b|run:)))/gu;

/** One spelling for characters that look alike, without those that cannot be seen. */
export const visible = (text: string): string =>
  stripVTControlCharacters(text)
    .normalize('NFKC')
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .replace(/[‘’ʼ]/g, "'")
    .replace(/\r\n?/g, '\n');

/** A text as it reads: in lower case, with single spaces, and with no markup and no line break inside a sentence. */
export const plain = (text: string): string =>
  visible(text)
    .replace(/^( *)\* /gm, '$1- ')
    .replace(MARKUP, '')
    .replace(/[^\S\n]+/g, ' ')
    .replace(WRAPPED, ' ')
    .toLowerCase()
    .replace(BARE_CONTRACTION, "$1n't");

export const sentencesOf = (text: string): string[] => text.split(/[.!?](?=\s|$)|[\n。]/);
