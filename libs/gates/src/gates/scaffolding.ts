import { type Gate, gateOnNew, type Hit, keyOf } from '../change';
import { anyOf } from '../patterns';
import { excerpt } from '../source/lines';
import type { Source } from '../source/source';
import { extendedIn, stubs } from './stubs';

const FAKE = '(?:stub(?:bed)?|placeholder|dummy|fake|mock(?:ed)?|hard-?coded)';

/** What a comment says when the code under it is not the real thing. */
const ADMISSION = anyOf(
  [
    /^(?:(?:just|only|temporary) )?(?:an? )?(?:stub(?:bed)?|placeholder|not implemented|unimplemented|scaffolding)(?: only| out)?(?:[.!]?$|:| [-—] |[,;] | (?:until|for now))/,
    /\b(?:this|it)(?: \w+)? is (?:(?:just|only|still|currently) )*an? (?:temporary )?(?:stub|placeholder(?! for (?!now|the (?:real|actual))| that| which| used))\b/,
    /^(?:(?:this is )?(?:an? )?)(?:stub(?:bed)?|placeholder|dummy|fake|mock|temporary) (?:implementation|logic)\b(?! (?:of|for|that|used) )/,
    String.raw`\b${FAKE}\b[^.]{0,40}\bfor now\b|\bfor now\b[^.]{0,40}\b${FAKE}\b|\bfor now,? (?:just|always) return\b`,
    /^(?:\w+ ){0,3}(?:not|isn't) (?:yet (?:implemented|wired|hooked up)|(?:implemented|hooked up|connected) yet|wired(?: up| in)?(?: yet|\.?$))/,
    /\bin (?:a|the) (?:real|full|production) (?:implementation|app|application|system|version),? .{0,40}\b(?:would|we'd|you'd)\b/,
    /\b(?:real|actual) (?:implementation|logic) (?:goes|would go|will go|comes|to follow|later)\b/,
    /^(?:your|the|add|put)? ?(?:\w+ )?(?:implementation|code|logic) (?:goes )?here\W*$|^implement (?:me|this|later)(?: later)?\W*$|^to be implemented(?: later)?\W*$/,
    /^(?:\.\.\.|…) ?\(?(?:the )?(?:rest of|existing|remaining) (?:the )?(?:code|implementation|file|methods)/,
  ],
  'i',
);
const COMMENT_PUNCTUATION = /^\s*r?[/*#!"'-]+\s*|[\s/*"']{1,20}$/g;

function admissions(source: Source): Hit[] {
  const hits: Hit[] = [];
  let previous = { words: '', end: 0 };
  for (const { text, offset } of source.commentLines()) {
    const words = text.slice(0, 300).replace(COMMENT_PUNCTUATION, '');
    // A line that goes on with the sentence above does not start a statement of its own.
    const continues =
      /^[a-z]/.test(words) && /[\w,]$/.test(previous.words) && /^\s*$/.test(source.text.slice(previous.end, offset));
    previous = { words, end: offset + text.length };
    if (!ADMISSION.test(continues ? `, ${words}` : words) || source.isTestCode(offset)) continue;
    hits.push({
      code: 'scaffolding_found',
      rule: 'admission_comment',
      offset,
      key: keyOf(words),
      message: `A comment says that this code is not the real thing: ${excerpt(text)}`,
      remedy: 'Write the real code and remove the comment. If it is meant to stay, ask the assigner for a waiver.',
    });
  }
  return hits;
}

export const scaffolding: Gate = (change) => {
  const isExtended = extendedIn(change.map(({ after }) => after));
  return gateOnNew((source) => (source.language ? [...stubs(source, isExtended), ...admissions(source)] : []))(change);
};
