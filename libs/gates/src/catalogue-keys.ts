const PLURAL_FORM = /[._](?:zero|one|two|few|many|other|plural)$/;

/** Formats that are read by one pattern, whose groups are a key and its translation. */
const FLAT_FORMATS: Record<string, RegExp> = {
  properties: /^[ \t]*([^\s#!=:]+)[ \t]*[=:](.*)/gm,
  strings: /^[ \t]*"((?:[^"\\\n]|\\.){1,1000})"[ \t]*=[ \t]*"(.*)"/gm,
  xml: /<(?:string|plurals|string-array) name="([^"]{1,200})"(?![^<>]*translatable="false")[^<>]*>(?!<\/)([^])/g,
  po: /^msgid ((?:".*"\n){1,50})(?:msgid_plural (?:".*"\n){1,50})?msgstr(?:\[0\])? ((?:".*"\n?){1,50})/gm,
};

/**
 * The keys of a locale catalogue, each with whether it has a translation. Plural forms count as one key, since
 * languages differ in how many they need. Undefined when the text cannot be parsed.
 */
export async function catalogueKeys(path: string, text: string): Promise<Map<string, boolean> | undefined> {
  const extension = path.slice(path.lastIndexOf('.') + 1);
  const format = FLAT_FORMATS[extension];
  const entries = format ? flatEntries(text, format) : await nestedEntries(text, extension);
  return entries && new Map(entries.map(([key, value]) => [key.replace(PLURAL_FORM, ''), value.trim() !== '']));
}

const unquoted = (text = ''): string => text.replace(/^"|"\n?$/gm, '').replaceAll('\n', '');

const flatEntries = (text: string, format: RegExp): [string, string][] =>
  [...text.matchAll(format)]
    .map(([, key, value]): [string, string] => [unquoted(key), value === '\n' ? 'list' : unquoted(value)])
    .filter(([key]) => key);

async function nestedEntries(text: string, extension: string): Promise<[string, string][] | undefined> {
  const yaml = extension.startsWith('y') ? await import('yaml') : undefined;
  try {
    const tree: unknown = yaml ? yaml.parse(text, { uniqueKeys: false, logLevel: 'error' }) : JSON.parse(text || '{}');
    const leaves = leavesOf(tree ?? {}, '');
    // Rails puts all keys under the name of the locale.
    const roots = Object.keys(tree ?? {});
    const root = yaml && roots.length === 1 && /^[a-z]{2}(?:[_-]\w+)?$/.test(roots[0] ?? '') ? `${roots[0]}.` : '';
    return leaves.map(([key, value]) => [key.slice(root.length), value]);
  } catch {
    return undefined;
  }
}

/** Keys that start with `@` describe another key, in Flutter's format. */
function leavesOf(tree: unknown, path: string): [string, string][] {
  if (typeof tree !== 'object' || tree === null || Array.isArray(tree)) return [[path, String(tree ?? '')]];
  return Object.entries(tree).flatMap(([key, value]) =>
    key.startsWith('@') ? [] : leavesOf(value, path ? `${path}.${key}` : key),
  );
}
