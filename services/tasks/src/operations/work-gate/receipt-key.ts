import type { KeyObject } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Problem } from '@countersign/contracts/problem';
import { newToken, signingKey } from '@countersign/contracts/token';
import { keepFile } from '@countersign/local/shared-file';
import { readSettings } from '@countersign/runtime/settings';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';

async function secretIn(folder: string): Promise<string> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  return (await keepFile(join(folder, 'receipt-secret'), newToken)).trim();
}

/** Signs sequence receipts. It is outside Postgres, so a copy of the database cannot sign one. */
@Injectable()
export class ReceiptKey {
  private readonly env = readSettings({
    COUNTERSIGN_RECEIPT_SECRET: z.string().min(32, 'must be at least 32 random characters').optional(),
    COUNTERSIGN_DATA: z.string().optional(),
  });
  private key?: KeyObject;

  async get(): Promise<KeyObject> {
    if (this.key) return this.key;
    const { COUNTERSIGN_RECEIPT_SECRET: given, COUNTERSIGN_DATA: folder } = this.env;
    const secret = given ?? (folder && (await secretIn(folder)));
    if (secret) return (this.key = signingKey(secret));
    const remedy = 'Its operator must set COUNTERSIGN_RECEIPT_SECRET or COUNTERSIGN_DATA.';
    throw new Problem('E_INVALID_STATE', `This server has no key to sign a receipt with. ${remedy}`);
  }
}
