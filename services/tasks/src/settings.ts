import { commaList, readSettings } from '@countersign/runtime/settings';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';

@Injectable()
export class Settings {
  readonly env = readSettings({
    DATABASE_URL: z.string(),
    COUNTERSIGN_ADMIN_TOKEN: z.string().min(32, 'must be at least 32 random characters').optional(),
    COUNTERSIGN_NATS_REPLICAS: z.coerce.number().int().min(1).max(5).default(1),
    /** Pools whose queues exist before any worker or claim does, as an autoscaler needs. */
    COUNTERSIGN_POOLS: commaList,
  });
}
