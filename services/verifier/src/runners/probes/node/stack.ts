import { isOwn, relative } from '../run';

const DEPTH = 100;

/** The calls that led here, the innermost first. */
export function callSites(): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.prepareStackTrace = (_error, sites) => sites;
    Error.stackTraceLimit = DEPTH;
    return new Error().stack as unknown as NodeJS.CallSite[];
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

export interface Caller {
  file: string;
  /** The call was made by the file's top level, which runs as the file is loaded. */
  loading: boolean;
}

/** The checkout's own files on the stack, the innermost first. With `inline`, a script that is in no file has that name. */
export function ownCallers(inline?: string): Caller[] {
  return callSites().flatMap((site) => {
    const name = site.getFileName() ?? '';
    if (inline && /(?:\[|%5B)(?:eval\d*|stdin)(?:\]|%5D)$/.test(name)) return { file: inline, loading: false };
    if (!/^(?:file:|\/)/.test(name) || !isOwn(relative(name))) return [];
    const atStart = site.getEnclosingLineNumber() === 1 && site.getEnclosingColumnNumber() === 1;
    return { file: relative(name), loading: atStart && !site.getFunctionName() };
  });
}
