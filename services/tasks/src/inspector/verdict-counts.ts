import type { Output, Parsed } from '@countersign/contracts/operations';
import type { Claimant } from '@countersign/contracts/operations/inspector';
import { Injectable } from '@nestjs/common';
import { Handles } from '../doors/handles';
import { Database } from '../store/database';
import { NOT_ROLLED_UP } from './event-index';
import { byTimeTypeAndActor } from './event-ranges';
import { settledClaims, STEPS_PER_DOUBLING, VERDICT_SUMS } from './settled-claims';
import { inWholeSpans } from './whole-spans';

interface Took {
  took: number;
  claims: number;
}

/** `steps` are in ascending order. */
function quantileSeconds(steps: Took[], share: number): number {
  let left = share * steps.reduce((total, { claims }) => total + claims, 0);
  const { took = 0 } = steps.find(({ claims }) => (left -= claims) <= 0) ?? {};
  return Number((2 ** ((took + 0.5) / STEPS_PER_DOUBLING) / 1000).toPrecision(3));
}

@Injectable()
export class VerdictCounts {
  constructor(private readonly database: Database) {}

  @Handles('count_verdicts')
  async count(asked: Parsed<'count_verdicts'>): Promise<Output<'count_verdicts'>> {
    const { spans, search } = await inWholeSpans(this.database, asked);
    const where = byTimeTypeAndActor(search);
    const columns = `claimant, took, ${VERDICT_SUMS.join(', ')}`;
    const text = `SELECT claimant AS name, took, ${VERDICT_SUMS.map((column) => `sum(${column}) AS ${column}`).join(', ')}
      FROM (
        SELECT ${columns} FROM countersign.verdict_counts WHERE seconds = ${spans.kept} AND ${where}
        UNION ALL SELECT ${columns} FROM (${settledClaims(NOT_ROLLED_UP)}) AS newest WHERE ${where}
      ) AS settled GROUP BY GROUPING SETS (claimant, took)
      ORDER BY took, sum(first_verified)::float / nullif(sum(first_claims), 0) DESC NULLS LAST, sum(claims) DESC, name`;
    const rows = await this.database.query<Claimant & Took>({ text, values: where.values });
    const times = rows.filter(({ name }) => name === null);
    const at = (share: number): number => quantileSeconds(times, share);
    return {
      claimants: rows.filter(({ name }) => name !== null).map(({ took, ...claimant }) => claimant),
      seconds_to_verdict: times.length > 0 ? { p50: at(0.5), p90: at(0.9), p99: at(0.99) } : undefined,
    };
  }
}
