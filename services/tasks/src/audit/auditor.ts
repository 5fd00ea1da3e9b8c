import type { Audit } from '@countersign/contracts/record';
import { Injectable } from '@nestjs/common';
import { Handles } from '../doors/handles';
import { Settings } from '../settings';
import { inThread } from './in-thread';

@Injectable()
export class Auditor {
  constructor(private readonly settings: Settings) {}

  @Handles('verify_audit')
  async verify(): Promise<Audit> {
    const { reached, fault } = await inThread(this.settings.env.DATABASE_URL, 'checkLog', []);
    return { ok: !fault, checked: fault ? fault.position - 1 : reached, broken_at: fault?.position ?? null, fault };
  }
}
