import { sees } from '@countersign/contracts/actor';
import { eventData } from '@countersign/contracts/event';
import type { Output, Parsed } from '@countersign/contracts/operations';
import { Status } from '@countersign/contracts/task';
import { actorsIn } from '@countersign/domain/access/membership';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import type { Reads } from '../../store/reads';
import { valuesAround } from '../../store/search/nearby-values';
import { eventsOfCommits } from '../../store/search/commit-events';
import { nearest } from './nearest';

type Field = Output<'check_filters'>['unknown'][number]['field'];

const isService = (name: string): boolean => /^(service|verifier):/.test(name);

/** Tells a filter that finds nothing from one that is misspelt. */
@Injectable()
export class FilterChecks {
  constructor(private readonly replica: Replica) {}

  @Handles('check_filters')
  async check(filters: Parsed<'check_filters'>, { reads }: Call): Promise<Output<'check_filters'>> {
    const unknown: Output<'check_filters'>['unknown'] = [];
    for (const field of Object.keys(filters) as Field[]) {
      for (const value of new Set(filters[field])) {
        const known = await this.knownLike(reads, field, value);
        if (!known.includes(value)) unknown.push({ field, value, nearest: nearest(value, known) });
      }
    }
    return { unknown };
  }

  /** Values that exist in the caller's projects. If this one does, it is among them. */
  private async knownLike(reads: Reads, field: Field, value: string): Promise<string[]> {
    const { installation } = this.replica;
    switch (field) {
      case 'type':
        return Object.keys(eventData);
      case 'status':
        return Status.options;
      case 'actor':
        return isService(value) ? [value] : actorsIn(installation, reads.sight).map(({ name }) => name);
      case 'repository':
        return [...installation.repositories.values()].flatMap(({ name, project }) =>
          sees(reads.sight, project) ? name : [],
        );
      case 'task':
        return valuesAround(reads, 'id', value);
      case 'plan':
        return valuesAround(reads, 'plan', value);
      case 'pool':
        return ['default', ...(await valuesAround(reads, 'pool', value))];
      case 'commit':
        return /^[\da-f]{4,}$/i.test(value) && (await eventsOfCommits(reads, [value])).length > 0 ? [value] : [];
    }
  }
}
