import { WITHOUT_NYC } from './probes/layout';

/** The probes end each part of a launch with this, and each word with a NUL: the folder, the variables and the arguments. */
const END_OF_PART = '\x01\n';

const quoted = (words: string): string =>
  words
    .split('\0')
    .filter((word, at, all) => word || at < all.length - 1)
    .map((word) => `'${word.replaceAll("'", `'\\''`)}'`)
    .join(' ');

/** Nobody reads the coverage of such a run. */
const WITHOUT_COVERAGE = quoted(
  Object.entries({ ...WITHOUT_NYC, NODE_V8_COVERAGE: '' })
    .map((variable) => variable.join('='))
    .join('\0'),
);

/**
 * A script that starts each runner again as a command started it, without what the command did besides, such as lint.
 * It holds whatever the step was lent, so it is for that step's checkout alone.
 */
export function relaunchScript(launches: string): string | undefined {
  const parts = launches.split(END_OF_PART).map(quoted);
  const lines = new Set<string>();
  for (let at = 0; at + 3 < parts.length; at += 3)
    lines.add(
      `(cd ${parts[at]} && exec /usr/bin/env -i ${parts[at + 1]} ${WITHOUT_COVERAGE} ${parts[at + 2]}) || code=$?`,
    );
  return lines.size > 0 ? ['code=0', ...lines, 'exit $code'].join('\n') : undefined;
}
