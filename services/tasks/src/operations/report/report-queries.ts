import { caught, type ClaimCounts, leastReliableFirst, saidDone, sumOfClaimants } from '@countersign/contracts/figures';
import type { Parsed } from '@countersign/contracts/operations';
import { type ByClaimant, type Report, REPORT_ROWS } from '@countersign/contracts/report';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { type ClaimFigures, timeToVerdict } from '../../store/figures/claim-figures';
import { FOR_EVER } from '../inspector/whole-seconds';
import { Replica } from '../../log/replica';
import { readReport } from '../../store/figures/report';

type Row = ClaimCounts & { name: string; team?: string; disputed: number };

const DAY_SECONDS = 86_400;

const NO_CLAIMS = sumOfClaimants([]);

const disputedIn = (rows: Row[]): number => rows.reduce((total, { disputed }) => total + disputed, 0);

function worstBy(field: 'name' | 'team', rows: Row[]): ByClaimant[] {
  const groups = new Map<string | undefined, Row[]>(rows.map((row) => [row[field], []]));
  for (const row of rows) groups.get(row[field])?.push(row);
  return [...groups]
    .map(([name, group]) => ({ name, ...sumOfClaimants(group), disputed: disputedIn(group) }))
    .sort((a, b) => leastReliableFirst(a, b) || (a.name ?? '').localeCompare(b.name ?? ''))
    .slice(0, REPORT_ROWS)
    .map((row) => ({
      name: row.name,
      claims: saidDone(row),
      refused: row.refused,
      rejected: row.rejected,
      disputed: row.disputed,
    }));
}

@Injectable()
export class ReportQueries {
  /** Reports take turns, so that they hold one of the readers' connections at most. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly replica: Replica) {}

  @Handles('get_report')
  async report({ days = 30 }: Parsed<'get_report'>, { reads }: Call): Promise<Report> {
    // Counts are kept by the second.
    const until = Math.floor(Date.now() / 1000);
    const since = Math.floor(until - days * DAY_SECONDS);
    const read = this.turn.then(() => readReport(reads, { from: since, to: FOR_EVER }));
    this.turn = read.catch(() => {});
    const { claimants, times, disputers, by_gate, by_step, ...rest } = await read;

    const rows: Row[] = [
      ...claimants.flatMap((row) => this.byTeam(row)),
      ...disputers.map(({ team, ...row }) => ({ ...NO_CLAIMS, ...row, team: team || undefined })),
    ];
    const all = sumOfClaimants(rows);
    return {
      since: new Date(since * 1000).toISOString(),
      until: new Date(until * 1000).toISOString(),
      claims: saidDone(all),
      false_completions: {
        total: caught(all),
        refused: all.refused,
        rejected: all.rejected,
        disputed: disputedIn(rows),
        by_gate,
        by_step,
        by_agent: worstBy('name', rows),
        by_team: worstBy('team', rows),
      },
      first_pass: {
        decided: all.first_claims,
        verified: all.first_verified,
        rate: all.first_claims > 0 ? all.first_verified / all.first_claims : undefined,
      },
      time_to_verdict: timeToVerdict(times),
      ...rest,
    };
  }

  /** A refusal does not record its agent's team, so it counts for the present one. */
  private byTeam({ name, team, refused, ...counts }: ClaimFigures['claimants'][number]): Row[] {
    return [
      { ...counts, name, team: team || undefined, refused: 0, disputed: 0 },
      { ...NO_CLAIMS, name, team: this.replica.installation.actors.get(name)?.team, refused, disputed: 0 },
    ].filter((row) => saidDone(row) > 0);
  }
}
