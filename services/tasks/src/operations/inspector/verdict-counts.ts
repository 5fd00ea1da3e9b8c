import { sumOfClaimants } from '@countersign/contracts/figures';
import type { Output, Parsed } from '@countersign/contracts/operations';
import type { Claimant } from '@countersign/contracts/operations/inspector';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { percentilesOf, readClaimFigures, timeToVerdict } from '../../store/figures/claim-figures';
import { inWholeSeconds } from './whole-seconds';

const firstPass = ({ first_verified, first_claims }: Claimant): number =>
  first_claims > 0 ? first_verified / first_claims : -1;

@Injectable()
export class VerdictCounts {
  @Handles('count_verdicts')
  async count(asked: Parsed<'count_verdicts'>, { reads }: Call): Promise<Output<'count_verdicts'>> {
    const { claimants, times } = await readClaimFigures(reads, inWholeSeconds(asked));
    const byName = new Map<string, Claimant[]>();
    for (const row of claimants) byName.set(row.name, [...(byName.get(row.name) ?? []), row]);
    const { p50, p90, p99 } = percentilesOf(times);
    return {
      claimants: [...byName]
        .map(([name, rows]) => ({ name, ...sumOfClaimants(rows) }))
        .sort((a, b) => firstPass(b) - firstPass(a) || b.claims - a.claims || a.name.localeCompare(b.name)),
      seconds_to_verdict: times.length > 0 ? { p50, p90, p99 } : undefined,
      time_to_verdict: timeToVerdict(times),
    };
  }
}
