/** Something that a failure's message says is not there. */
export interface Lack {
  what: 'server' | 'host' | 'tool' | 'file' | 'package' | 'variable' | 'database' | 'role';
  /** A port, a host, a program, a path or a name. Empty where the message gives none. */
  name: string;
  /** The runtime's own words. */
  words: string;
}

/** How runtimes say it, up to the end of its name, which is the first group that matched. */
const WORDINGS: [Lack['what'], RegExp][] = [
  ['server', /\bECONNREFUSED \S*:(\d+)|\bdial \w+ \S+:(\d+): connect: connection refused/g],
  ['server', /\bconnection to server (?:at .{0,80}?port (\d+)|on socket .{0,80}?PGSQL\.(\d+)).{0,9}? failed/g],
  [
    'server',
    /\bconnecting to (?:localhost|127\.0\.0\.1):(\d+)|\bConnection to (?:localhost|127\.0\.0\.1):(\d+) refused/g,
  ],
  ['server', /\bConnectionRefusedError\b|\bConnection refused\b|\bECONNREFUSED\b/gi],
  [
    'host',
    /\b(?:ENOTFOUND|EAI_AGAIN) ([\w.-]+)|\b(?:not resolve host:|UnknownHostException:|dial tcp: lookup) ([\w.-]+)/g,
  ],
  ['database', /\bdatabase "([^"\n]+)" does not exist/g],
  ['role', /\brole "([^"\n]+)" does not exist/g],
  ['host', /\bfailure in name resolution|\bName or service not known|\bnetwork is unreachable|\bENETUNREACH\b/gi],
  ['tool', /\bspawn\w* (\S+) ENOENT|([^\s:]+): (?:command )?not found$|\bexec: "([^"]+)": executable file not found/gm],
  ['file', /\bno such file or directory[,:] (?:\w+ )?['"]([^'"\n]+)['"]|\bopen (\S+): no such file or directory/gi],
  ['file', /\bCannot find module '([./][^'\n]*)'|\bnode: (\S+): not found/g],
  ['package', /\bNo module named '([^'\n]+)'|\bCannot find (?:module|package) '([^'./\n][^'\n]*)'/g],
  [
    'variable',
    /\bKeyError: '([A-Z][A-Z\d_]+)'|\b([A-Z][A-Z\d]*_[A-Z\d_]+)\W{0,2} (?:is (?:required|not set|missing)|must be set)/g,
  ],
  // These are the words of env-schema, django-environ, python-decouple and Ruby's ENV.fetch.
  ['variable', /\benv must have required property '(\w+)'|\bSet the (\w+) environment variable\b/g],
  ['variable', /\b(\w+) not found\. Declare it as envvar\b|\bkey not found: "([A-Z][A-Z\d_]+)"/g],
];

/** Those with a name come first. */
export function lacksIn(message: string): Lack[] {
  const found = WORDINGS.flatMap(([what, wording]) =>
    [...message.matchAll(wording)].map(([words, ...names]) => ({ what, name: names.find(Boolean) ?? '', words })),
  );
  const named = found.filter(({ name }) => name);
  return [...named, ...found.filter(({ what }) => !named.some((other) => other.what === what))];
}
