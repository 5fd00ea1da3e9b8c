import type { Observation } from '@countersign/proof/report';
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

/** How a command started one runner. It holds whatever the step was lent, so it is for that step's checkout alone. */
export interface Launch {
  line: string;
  /** The units of which it gave results. Absent where runners overlapped, so that this is not known. */
  units?: Set<string>;
}

/** The units of each runner in the order of their starts, if each ended before the next began. */
function unitsByRunner(observations: Observation[]): Set<string>[] | undefined {
  const all: Set<string>[] = [];
  let current: Set<string> | undefined;
  for (const seen of observations) {
    if (seen.kind === 'started') {
      if (current) return undefined;
      all.push((current = new Set()));
    } else if (seen.kind === 'finished') current = undefined;
    else if ((seen.kind === 'test' || seen.kind === 'broken') && !current?.add(seen.unit)) return undefined;
  }
  return all;
}

/** The launches that the probes wrote down in a run with these observations. */
export function launchesIn(text: string, observations: Observation[]): Launch[] {
  const parts = text.split(END_OF_PART).map(quoted);
  const lines: string[] = [];
  for (let at = 0; at + 3 < parts.length; at += 3)
    lines.push(
      `(cd ${parts[at]} && exec /usr/bin/env -i ${parts[at + 1]} ${WITHOUT_COVERAGE} ${parts[at + 2]}) || code=$?`,
    );
  const units = unitsByRunner(observations);
  return lines.map((line, at) => ({ line, units: units?.length === lines.length ? units[at] : undefined }));
}

/**
 * A script that starts runners again as a command started them, without what the command did besides, such as lint.
 * Where it is known which runners have the `only` units, the others are left out.
 */
export function relaunchScript(launches: Launch[], only: { unit: string }[] = []): string | undefined {
  const having = only.map(({ unit }) => launches.filter(({ units }) => units?.has(unit)));
  const isKnown = having.length > 0 && having.every(({ length }) => length > 0);
  const needed = new Set(isKnown ? having.flat() : launches);
  const lines = new Set(launches.filter((launch) => needed.has(launch)).map(({ line }) => line));
  return lines.size > 0 ? ['code=0', ...lines, 'exit $code'].join('\n') : undefined;
}
