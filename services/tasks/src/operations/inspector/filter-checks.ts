import { eventData } from '@countersign/contracts/event';
import type { Output, Parsed } from '@countersign/contracts/operations';
import { Status } from '@countersign/contracts/task';
import { Injectable } from '@nestjs/common';
import { Handles } from '../handles';
import { Replica } from '../../log/replica';
import { Database } from '../../store/database';
import { eventsOfCommits } from '../../store/search/commit-events';
import { nearest } from './nearest';

type Field = keyof Parsed<'check_filters'>;

/** The value itself, if a task has it in this column, and its neighbours in the index. */
const around = (column: string, indexed = 'true'): string => `
  (SELECT ${column} AS value FROM countersign.tasks WHERE ${column} >= $1 AND ${indexed} ORDER BY 1 LIMIT 1) UNION ALL
  (SELECT ${column} FROM countersign.tasks WHERE ${column} < $1 AND ${indexed} ORDER BY 1 DESC LIMIT 1)`;

const isService = (name: string): boolean => /^(service|verifier):/.test(name);

/** Tells a filter that finds nothing from one that is misspelt. */
@Injectable()
export class FilterChecks {
  constructor(
    private readonly database: Database,
    private readonly replica: Replica,
  ) {}

  @Handles('check_filters')
  async check(filters: Parsed<'check_filters'>): Promise<Output<'check_filters'>> {
    const unknown: Output<'check_filters'>['unknown'] = [];
    for (const field of Object.keys(filters) as Field[]) {
      for (const value of new Set(filters[field])) {
        const known = await this.knownLike(field, value);
        if (!known.includes(value)) unknown.push({ field, value, nearest: nearest(value, known) });
      }
    }
    return { unknown };
  }

  /** Values that exist. If this one does, it is among them. */
  private async knownLike(field: Field, value: string): Promise<string[]> {
    const { actors, repositories } = this.replica.installation;
    const inTasks = async (text: string): Promise<string[]> =>
      (await this.database.query<{ value: string }>({ text, values: [value] })).map((row) => row.value);
    switch (field) {
      case 'type':
        return Object.keys(eventData);
      case 'status':
        return Status.options;
      case 'actor':
        return isService(value) ? [value] : [...actors.keys()];
      case 'repository':
        return [...repositories.keys()];
      case 'task':
        return inTasks(around('id'));
      case 'plan':
        return inTasks(around('plan'));
      case 'pool':
        return ['default', ...(await inTasks(around('pool', `pool <> 'default'`)))];
      case 'commit':
        return /^[\da-f]{4,}$/i.test(value) && (await eventsOfCommits(this.database, [value])).length > 0
          ? [value]
          : [];
    }
  }
}
