import { visible } from './plain';

/** Scripts written without spaces count two characters as a word. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const WORD = new RegExp(String.raw`[${UNSPACED}]{1,2}|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+`, 'gu');

export const wordSet = (words: string): Set<string> => new Set(words.split(/\s+/));

const GRAMMAR = wordSet(`a an the i we you it its this that these those is are was be been to of in on for with and or
  so as at by from do does did will should can just some any all my our their there here up more very really please`);
const FILLER = wordSet(`tbd tbc tba todo fixme xxx na n none nothing null undefined unknown idk dunno whatever etc later
  foo bar baz qux blah bla lorem ipsum dolor placeholder stuff thing things
  something anything yes no not ok okay done sure maybe abc xyz x y z yet decided undecided determined
  unsure don dont t know idea lgtm`);
const KEYBOARD_ROWS = 'qwertyuiop asdfghjkl zxcvbnm abcdefgh йцукен фывапролдж';
const MASHED = /^(?:asdf|qwer|zxcv|sdf)|^(.{1,3})\1{2,}$|^[b-df-hj-np-tv-xz]{6,}$/;

const isNoise = (word: string): boolean =>
  !/\p{L}/u.test(word) || MASHED.test(word) || (word.length > 2 && KEYBOARD_ROWS.includes(word));

const wordsOf = (text: string): string[] => visible(text).toLowerCase().match(WORD) ?? [];

/** The distinct words that say something: not grammar, not filler, not a hand run over the keyboard. */
export function contentWords(text = ''): Set<string> {
  const words = wordsOf(text.replace(/\bn\/a\b|\blorem ipsum dolor\b.*/gi, ''));
  return new Set(words.filter((word) => !GRAMMAR.has(word) && !FILLER.has(word) && !isNoise(word)));
}

export const saysNone = (text: string): boolean =>
  /^\W{0,3}(?:none|nothing|no|n\/a|not applicable)\W{0,3}$/i.test(text.trim());

/** Words of praise that can also state a fact: a clean tree, a secure cookie, aligned right. */
const PRAISE_OR_FACT = wordSet('right clean stable secure responsive expected intended correctly');
const PRAISE = new Set([
  ...PRAISE_OR_FACT,
  ...wordSet(`well good great nice nicer nicely fine better best properly fast faster quick quickly snappy easy easier
    intuitive cleaner robust reliable scalable seamless smooth smoothly modern polished friendly happy performant
    quality perfect perfectly awesome beautiful maintainable`),
]);
const GENERIC = wordSet(`make makes work works working look looks feel feels run runs improve fix update change refactor
  tidy optimise optimize build create need needed needs necessary everything whole entire code codebase app application
  system project repo repository product site ui ux user users bug bugs issue issues problem problems high enough
  check ensure verify seem seems must like use test can has have handle handles performance experience`);

export const specificWords = (text: string): string[] =>
  [...contentWords(text)].filter((word) => !PRAISE.has(word) && !GENERIC.has(word));

/** True of "make it better" and "fix the bugs": no word says what, or how anyone would tell. */
export const isVague = (text: string): boolean => specificWords(text).length === 0;

const SEEMING = wordSet('is are be work works look looks feel feels');

/** Whether praise is what a text asserts ("search feels fast"), and not part of a name ("a clean install"). */
export function praises(text: string): boolean {
  const isParticular = specificWords(text).length >= 3;
  return wordsOf(text).some((word, at, words) => {
    if (!PRAISE.has(word) || (isParticular && PRAISE_OR_FACT.has(word))) return false;
    const next = words[at + 1];
    return next === undefined || /^(?:performance|experience|user|ux)$/.test(next) || SEEMING.has(words[at - 1] ?? '');
  });
}
