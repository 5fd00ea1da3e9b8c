import type { Parsed } from '@countersign/contracts/operations';
import { type ByClaimant, type Report, REPORT_ROWS } from '@countersign/contracts/report';
import { Injectable } from '@nestjs/common';
import type pg from 'pg';
import { Handles } from '../doors/handles';
import { Replica } from '../log/replica';
import { Database, DatabaseUnavailable, isRefusal } from '../store/database';
import { type Figures, reportSql } from './report-sql';

type Counts = Omit<ByClaimant, 'name'>;
type Row = Counts & { agent: string; team?: string };

const DAY_MS = 86_400_000;
/**
 * The statement is too large to be worth compiling, and its hashes outgrow the default memory. The planner takes a rare
 * type of event for a single row, and would join thousands of them by a nested loop.
 */
const TUNING = `SET LOCAL jit = off; SET LOCAL work_mem = '128MB'; SET LOCAL enable_nestloop = off`;

const sum = (rows: Counts[]): Counts => {
  const of = (field: keyof Counts): number => rows.reduce((total, row) => total + row[field], 0);
  return { claims: of('claims'), refused: of('refused'), rejected: of('rejected'), disputed: of('disputed') };
};

function worstBy(field: 'agent' | 'team', rows: Row[]): ByClaimant[] {
  const groups = new Map<string | undefined, Row[]>(rows.map((row) => [row[field], []]));
  for (const row of rows) groups.get(row[field])?.push(row);
  return [...groups]
    .map(([name, group]) => ({ name, ...sum(group) }))
    .sort((a, b) => b.refused + b.rejected - a.refused - a.rejected || (a.name ?? '').localeCompare(b.name ?? ''))
    .slice(0, REPORT_ROWS);
}

@Injectable()
export class ReportQueries {
  /** Reports take turns, so that they hold one of the readers' connections at most. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly database: Database,
    private readonly replica: Replica,
  ) {}

  @Handles('get_report')
  async report({ days = 30 }: Parsed<'get_report'>): Promise<Report> {
    const until = new Date();
    const since = new Date(until.getTime() - days * DAY_MS);
    const read = this.turn.then(() => this.figures(since));
    this.turn = read.catch(() => {});
    const { claimants, refusers, by_gate, by_step, first_pass, ...rest } = await read;

    // A refusal does not record its agent's team, so it counts for the present one.
    const teamOf = (agent: string): string | undefined => this.replica.registry.actors.get(agent)?.team;
    const rows: Row[] = [
      ...claimants.map((row) => ({ ...row, refused: 0 })),
      ...refusers.map((row) => ({ ...row, team: teamOf(row.agent), claims: row.refused, rejected: 0, disputed: 0 })),
    ];
    const { claims, ...caught } = sum(rows);
    return {
      since: since.toISOString(),
      until: until.toISOString(),
      claims,
      false_completions: {
        total: caught.refused + caught.rejected,
        ...caught,
        by_gate,
        by_step,
        by_agent: worstBy('agent', rows),
        by_team: worstBy('team', rows),
      },
      first_pass: {
        ...first_pass,
        rate: first_pass.decided > 0 ? first_pass.verified / first_pass.decided : undefined,
      },
      ...rest,
    };
  }

  /** Statements sent as one text share a transaction, which is as long as the tuning lasts. */
  private async figures(since: Date): Promise<Figures> {
    const results: unknown = await this.database.pool.query(`${TUNING}; ${reportSql(since)}`).catch((cause: Error) => {
      throw isRefusal(cause) ? cause : new DatabaseUnavailable(cause.message, { cause });
    });
    return (results as pg.QueryResult[]).at(-1)?.rows[0].figures as Figures;
  }
}
