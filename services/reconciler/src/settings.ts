import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { seconds } from '@countersign/contracts/scalars';
import { defaultDataFolder } from '@countersign/local/folders';
import { commaList, readSettings } from '@countersign/runtime/settings';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';

const duration = seconds(30 * 86_400);

@Injectable()
export class Settings {
  readonly env = readSettings({
    COUNTERSIGN_DATA: z.string().default(join(defaultDataFolder(), 'standalone-reconciler')),
    COUNTERSIGN_SIGNING_KEY_FILE: z.string().optional(),
    COUNTERSIGN_ABANDON_AFTER: duration.default(900),
    COUNTERSIGN_EVIDENCE_INTERVAL: duration.default(15),
    /** The folders under which an absolute `artifact` may be read. */
    COUNTERSIGN_ARTIFACT_ROOTS: commaList
      .refine((roots) => roots.every((root) => isAbsolute(root)), 'must be absolute paths')
      .transform((roots) => (roots.length > 0 ? roots : [process.cwd(), tmpdir()].filter((root) => root !== '/'))),
  });
}
