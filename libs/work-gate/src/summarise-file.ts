import type { FileSummary } from '@countersign/contracts/work-gate/before-editing';

const MAX_IMPORTS = 500;

/** Anchored to the start of a line, so that comments and most strings do not count. Types leave no run-time import. */
const IMPORTS: [files: RegExp, statement: RegExp][] = [
  [
    /\.(?:[cm]?[jt]sx?|vue|svelte)$/,
    /^[ \t]{0,8}(?:(?:import|export) (?!type\b)(?:[\w\s{},*$]{1,2000}? from )?|(?:const|let|var) [\w\s{},:$]{1,500}= require\()['"]([\w@~#$./:-]{1,300})['"]/gm,
  ],
  [/\.py$/, /^[ \t]{0,8}(?:from|import) ([\w.]{1,300})/gm],
  [/\.go$/, /^(?:import |\t)(?:[\w.]{1,50} )?"([\w./-]{1,300})"\r?$/gm],
];
/** A `use server` module is made to be imported by client code, which gets only stubs that call it. */
const DIRECTIVE = /^['"]use (client|server)['"]/m;

/** All that leaves the machine of a source file: its path, its length and the names of what it imports. */
export function summariseFile(path: string, text: string): FileSummary {
  const statement = IMPORTS.find(([files]) => files.test(path))?.[1];
  const imports = new Set(statement ? [...text.matchAll(statement)].flatMap(([, name]) => name ?? []) : []);
  const side = DIRECTIVE.exec(text)?.[1];
  return {
    path,
    lines: text === '' ? 0 : text.replace(/\n$/, '').split('\n').length,
    imports: [...imports].slice(0, MAX_IMPORTS),
    ...(side && { layer: side === 'client' ? 'ui' : 'shared' }),
  };
}
