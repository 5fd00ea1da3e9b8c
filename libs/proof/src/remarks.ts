import type { Disclosure, DisclosureCode } from '@countersign/contracts/disclosure';
import type { Shortfall } from './runs';

/** One reason to hold a claim. Without `paths` it is about the whole change. */
export interface Hold {
  code: DisclosureCode;
  reason: string;
  paths?: string[];
  tests?: string[];
}

export interface Failure {
  id: string;
  message: string;
}

/** What stands for a whole command where tests are listed: among witnesses, and among known failures. */
export const idOfCommand = ({ name }: { name: string }): string => `step ${name}`;

/** What a rule has to say of a step. A strike outranks everything else. */
export interface Remarks {
  strike?: Shortfall;
  /** Tests that are to blame for the strike. */
  failures?: Failure[];
  /** Why the step cannot be judged, through no fault of the claim. */
  inconclusive?: string;
  /** What fails on the base and on the claim, and is not known to. It is a strike or a hold, as the change shows. */
  oldFailures?: Failure[];
  /** What fails, and is only listed. */
  tolerated?: Failure[];
  holds?: Hold[];
  notes?: string[];
  flakyOnBase?: string[];
}

/** The first strike stands for all. */
export const together = (all: Remarks[]): Required<Omit<Remarks, 'strike' | 'inconclusive'>> & Remarks => ({
  strike: all.find((each) => each.strike)?.strike,
  inconclusive: all.find((each) => each.inconclusive)?.inconclusive,
  failures: all.flatMap((each) => each.failures ?? []),
  oldFailures: all.flatMap((each) => each.oldFailures ?? []),
  tolerated: all.flatMap((each) => each.tolerated ?? []),
  holds: all.flatMap((each) => each.holds ?? []),
  notes: all.flatMap((each) => each.notes ?? []),
  flakyOnBase: all.flatMap((each) => each.flakyOnBase ?? []),
});

const REASONS_SHOWN = 5;
const MOST_LISTED = 200;

/** A list that is cut short could be taken for the whole by whoever lets it stand, so a long one is left out. */
function wholeList(items: string[]): string[] | undefined {
  const distinct = [...new Set(items)].sort();
  return distinct.length > 0 && distinct.length <= MOST_LISTED ? distinct : undefined;
}

/** One disclosure for each code. `changed` are the paths of the whole change. */
export const toDisclosures = (holds: Hold[], changed: string[]): Disclosure[] =>
  [...new Set(holds.map(({ code }) => code))].map((code) => {
    const alike = holds.filter((hold) => hold.code === code);
    const reasons = [...new Set(alike.map(({ reason }) => reason))];
    const rest = reasons.length > REASONS_SHOWN ? ` And ${reasons.length - REASONS_SHOWN} more.` : '';
    const paths = wholeList(alike.flatMap((hold) => (hold.paths?.length ? hold.paths : changed)));
    const tests = wholeList(alike.flatMap((hold) => hold.tests ?? []));
    return {
      code,
      detail: reasons.slice(0, REASONS_SHOWN).join(' ') + rest,
      ...(paths && { paths }),
      ...(tests && { tests }),
    };
  });
