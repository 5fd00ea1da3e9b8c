const titleOf = (name: string): string => (name.split(/ > |::/).at(-1) ?? '').replace(/\[.*\]$/, '');
const depthOf = (line: string): number => line.search(/\S/);

/** A test as its file has it, less its title. Undefined unless just one line declares it, and its body is there too. */
function wordingOf(text: string, title: string): string | undefined {
  const lines = text.split(/\r?\n/).filter((line) => line.trim());
  const declares = (line: string): boolean =>
    [`'${title}'`, `"${title}"`, `\`${title}\``, ` ${title}(`].some((spelling) => line.includes(spelling));
  const at = lines.findIndex(declares);
  const [head, ...rest] = lines.slice(at);
  if (!title || at < 0 || head === undefined || rest.some(declares)) return undefined;
  const end = rest.findIndex((line) => depthOf(line) <= depthOf(head) && line.trim() !== '{');
  const body = end < 0 ? rest : rest.slice(0, end);
  return body.length > 0 || /[;)}]\s*$/.test(head) ? [head.replace(title, ''), ...body].join('\n') : undefined;
}

/** Whether the test `name` of a file's old text stands in its new text, word for word, under one of the `newNames`. */
export function isRenamed(before: string, after: string, name: string, newNames: string[]): boolean {
  const wording = wordingOf(before, titleOf(name));
  return wording !== undefined && newNames.some((each) => wordingOf(after, titleOf(each)) === wording);
}
