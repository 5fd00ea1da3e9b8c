import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { OUT } from '../layout';

export const OVERLAY = `${OUT}/go-${process.pid}`;

/** The flag by which the compiler sees these texts in place of the files. The checkout stays as it is. */
export function overlayFlag(texts: Record<string, string>): string {
  const Replace: Record<string, string> = {};
  for (const [file, text] of Object.entries(texts)) {
    mkdirSync(dirname(OVERLAY + file), { recursive: true });
    writeFileSync(OVERLAY + file, text);
    Replace[file] = OVERLAY + file;
  }
  writeFileSync(`${OVERLAY}.json`, JSON.stringify({ Replace }));
  return `-overlay=${OVERLAY}.json`;
}

/** The import shares the line of the package clause, so that every line keeps its number. */
export function withImport(source: string, name: string, path: string): string | undefined {
  const code = source.replace(/\/\*[^]*?\*\/|\/\/.*/g, (comment) => ' '.repeat(comment.length));
  const clause = /\bpackage\s+\S+?(?=[\s;]|$)/.exec(code);
  if (!clause) return undefined;
  const end = clause.index + clause[0].length;
  return `${source.slice(0, end)}; import ${name} "${path}"${source.slice(end)}`;
}
