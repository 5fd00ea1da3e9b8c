import { href } from '../route';
import type { TimeRange } from '../time-range';

export const OUTCOMES = {
  verified: ['claim.verified', 'claim.approved'],
  rejected: ['claim.rejected', 'claim.declined'],
  refused: ['claim.refused'],
  caught: ['claim.rejected', 'claim.declined', 'claim.refused'],
  claimed: ['claim.submitted', 'claim.refused'],
};

/** The address of the very events that a figure counts. */
export const rowsOf = (range: TimeRange, outcome: keyof typeof OUTCOMES, claimant?: string): string =>
  href('/events', { ...range.params, type: OUTCOMES[outcome], claimant, reported: '1' });
