import { catalogueKeys } from '../catalogue-keys';
import { type Gate, gateOnNew, keyOf, type Revision, sightingOf } from '../change';
import type { Sighting } from '../policy';
import { excerpt } from '../source/lines';
import { Source } from '../source/source';

const code = 'translation_missing';
const MOST_KEYS = 200;

async function missingKeys({ file, before, after }: Revision): Promise<Sighting[]> {
  if (!file.siblings) return [];
  const read = (source: Source): ReturnType<typeof catalogueKeys> => catalogueKeys(file.path, source.text);
  const [had, has] = await Promise.all([read(before), read(after)]);
  const added = [...(has?.keys() ?? [])].filter((key) => !had?.has(key));
  if (added.length === 0) return [];
  const siblings = await Promise.all(
    Object.entries(file.siblings).map(async ([path, text]) => ({ path, keys: await read(new Source(path, text)) })),
  );
  // A catalogue in the source language may leave each translation empty, and so the changed one may be ahead of it.
  const lacking = (key: string): string[] =>
    siblings
      .filter(({ keys }) => !(keys?.get(key) || (keys?.has(key) && ![...keys.values()].includes(true))))
      .map(({ path }) => path);

  return added
    .map((key) => ({ key, paths: lacking(key) }))
    .filter(({ paths }) => paths.length > 0)
    .slice(0, MOST_KEYS)
    .map(({ key, paths }) =>
      sightingOf(after, {
        code,
        rule: 'missing_key',
        offset: offsetOf(key, after.text),
        message: `The new key "${excerpt(key)}" has no translation in ${excerpt(paths.join(', '))}.`,
        remedy: 'Add the key, translated, to each of those catalogues.',
      }),
    );
}

/** A key is written whole, or as its parts one inside the other. */
function offsetOf(key: string, text: string): number {
  const whole = key.includes('.')
    ? text.indexOf(key)
    : text.search(new RegExp(`(?<![\\w.])${key.replace(/\W/g, '\\$&')}(?:["']|\\s*[:=])`));
  return whole >= 0 ? whole : key.split('.').reduce((from, part) => Math.max(from, text.indexOf(part, from)), 0);
}

/** Elements whose content is either translated or not prose. */
const EXEMPT_ELEMENT = /<(?:Trans|FormattedMessage|code|pre|kbd|style|script)\b[^<>]*>$/;

const literalText = gateOnNew((source) => {
  if (!source.language || source.isTestCode(0) || /\.stories\./.test(source.path)) return [];
  // In a hunk of markup there is no telling a script from text.
  if (source.language.syntax.kind === 'text' && (source.firstLine ?? 1) > 1) return [];
  const between = source.spans
    .filter(
      ({ kind, start }) => kind === 'text' && !EXEMPT_ELEMENT.test(source.text.slice(Math.max(0, start - 200), start)),
    )
    .map(({ start, end }) => ({ start, text: source.text.slice(start, end) }))
    .filter(({ text }) => /\p{L}{2}/u.test(text.replace(/&\w+;/g, '')))
    .map(({ start, text }) => ({ offset: start + text.search(/\S/), text }));
  const attributes = source.find(source.language.shownText).map(({ 0: opening, index }) => ({
    offset: index + 1,
    text: source.text.slice(index + opening.length, index + opening.length + 200).split(/["\n]/)[0] ?? '',
  }));
  return [...between, ...attributes].map(({ offset, text }) => ({
    code,
    rule: 'literal_text',
    offset,
    key: keyOf(text),
    message: `A component shows text that cannot be translated: ${excerpt(text)}`,
    remedy: 'Move the text to the locale catalogues and look it up by its key.',
  }));
});

export const translations: Gate = async (change) => [
  ...(await Promise.all(change.map(missingKeys))).flat(),
  ...literalText(change),
];
