import { seconds } from '@countersign/contracts/scalars';
import { textOrFile } from '@countersign/runtime/json-setting';
import { readSettings } from '@countersign/runtime/settings';
import { z } from 'zod';
import { parseForges } from './parse-forges';

/** Durations are in seconds. */
export class Settings {
  readonly env = readSettings({
    COUNTERSIGN_PUBLIC_URL: z.url({ protocol: /^https?$/ }).optional(),
    COUNTERSIGN_FORGE_EVERY: seconds(3600).prefault('1m'),
  });

  readonly forges = parseForges(textOrFile('COUNTERSIGN_FORGES') ?? '[]');
}
