import { type KeyObject, randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Problem } from '@countersign/contracts/problem';
import { newToken, signingKey } from '@countersign/contracts/token';
import { readSettings } from '@countersign/runtime/settings';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';

/** Replicas that share a folder may make the secret at the same moment. A link lets exactly one of them win, whole. */
function secretIn(folder: string): string {
  const path = join(folder, 'receipt-secret');
  if (!existsSync(path)) {
    const draft = `${path}.${randomUUID()}`;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(draft, newToken(), { mode: 0o600, flush: true });
    try {
      linkSync(draft, path);
    } catch (error) {
      if (!existsSync(path)) throw error;
    } finally {
      rmSync(draft);
    }
  }
  return readFileSync(path, 'utf8').trim();
}

/** Signs sequence receipts. It is outside Postgres, so a copy of the database cannot sign one. */
@Injectable()
export class ReceiptKey {
  private readonly env = readSettings({
    COUNTERSIGN_RECEIPT_SECRET: z.string().min(32, 'must be at least 32 random characters').optional(),
    COUNTERSIGN_DATA: z.string().optional(),
  });
  private key?: KeyObject;

  get(): KeyObject {
    if (this.key) return this.key;
    const { COUNTERSIGN_RECEIPT_SECRET: given, COUNTERSIGN_DATA: folder } = this.env;
    const secret = given ?? (folder && secretIn(folder));
    if (secret) return (this.key = signingKey(secret));
    const remedy = 'Its operator must set COUNTERSIGN_RECEIPT_SECRET or COUNTERSIGN_DATA.';
    throw new Problem('E_INVALID_STATE', `This server has no key to sign a receipt with. ${remedy}`);
  }
}
