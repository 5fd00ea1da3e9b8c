import { git, orNothing } from './git';

/** Values by name, such as `submodule.Docs.url`. Git gives the first and last part of a name in lower case. */
export type Config = Map<string, string>;

/** Reads a file, or a blob of the repository in `cwd`, and nothing that it includes. A malformed one says nothing. */
export async function readConfig(from: '--file' | '--blob', name: string, cwd = '/'): Promise<Config> {
  const listing = await orNothing(git(['config', '--no-includes', '--null', '--list', from, name], { cwd }));
  const entries = (listing ?? '').split('\0').filter(Boolean);
  return new Map(
    entries.map((entry) => {
      const [key = '', ...lines] = entry.split('\n');
      return [key, lines.join('\n')];
    }),
  );
}

/** The names between `section.` and `.key`. */
export const subsectionsWith = (config: Config, section: string, key: string): string[] =>
  [...config.keys()]
    .filter((name) => name.startsWith(`${section}.`) && name.endsWith(`.${key}`))
    .map((name) => name.slice(section.length + 1, -key.length - 1));
