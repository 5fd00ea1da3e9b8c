/** By section and key, the lines of a value, as Python's configparser reads them. */
export type Ini = Map<string, Map<string, string[]>>;

export function parseIni(text: string): Ini {
  const sections: Ini = new Map();
  let section = new Map<string, string[]>();
  let value: string[] = [];
  for (const line of text.split(/\r?\n/).filter((each) => !/^\s*(?:[#;]|$)/.test(each))) {
    const [, title] = /^\[(.+)\]/.exec(line) ?? [];
    const [, key, rest = line] = /^([^\s=:][^=:]*)[=:](.*)/.exec(line) ?? [];
    if (title) sections.set(title, (section = new Map()));
    else if (key) section.set(key.trim(), (value = []));
    if (!title && rest.trim()) value.push(rest.replace(/\s#.*/, '').trim());
  }
  return sections;
}
