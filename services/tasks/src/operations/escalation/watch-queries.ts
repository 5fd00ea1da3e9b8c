import type { Output, Parsed } from '@countersign/contracts/operations';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { readOverdue } from '../../store/notices/overdue';
import { neededPools } from '../../store/pools/pools';

/** What the escalation service looks at to find what nobody has been told of yet. */
@Injectable()
export class WatchQueries {
  @Handles('list_overdue')
  async overdue(seconds: Parsed<'list_overdue'>, { reads }: Call): Promise<Output<'list_overdue'>> {
    return { overdue: await readOverdue(reads, seconds) };
  }

  @Handles('list_needed_pools')
  async pools(_: unknown, { reads }: Call): Promise<Output<'list_needed_pools'>> {
    return { pools: await neededPools(reads) };
  }
}
