import { seconds } from '@countersign/contracts/scalars';
import { textOrFile } from '@countersign/runtime/json-setting';
import { commaList, readSettings } from '@countersign/runtime/settings';
import { z } from 'zod';
import { parseWebhooks } from './webhooks/parse-webhooks';

const duration = seconds(365 * 86_400);

/** Durations are in seconds. */
export class Settings {
  readonly env = readSettings({
    COUNTERSIGN_PUBLIC_URL: z.url({ protocol: /^https?$/ }).optional(),
    COUNTERSIGN_WEBHOOK_TIMEOUT: seconds(300).prefault('10s'),
    COUNTERSIGN_WEBHOOK_RETRIES: commaList
      .prefault('5s,30s,2m,10m,30m,2h,8h,12h')
      .pipe(z.array(duration as z.ZodType<number, string>)),
    COUNTERSIGN_CLIMB_AFTER: duration.prefault('1h'),
    COUNTERSIGN_BLOCKED_AFTER: duration.prefault('4h'),
    COUNTERSIGN_REVIEW_AFTER: duration.prefault('4h'),
    COUNTERSIGN_APPROVAL_AFTER: duration.prefault('4h'),
    COUNTERSIGN_POOL_DOWN_AFTER: duration.prefault('2m'),
    COUNTERSIGN_WATCH_EVERY: seconds(3600).prefault('10s'),
  });

  readonly webhooks = parseWebhooks(textOrFile('COUNTERSIGN_WEBHOOKS') ?? '[]');
}
