import type { Caller } from '@countersign/contracts/actor';
import { type Door, requireStillAdmitted } from '@countersign/domain/access/admit';
import { endOf, requireUnexpired } from '@countersign/domain/access/credentials';
import type { Installation } from '@countersign/domain/installation';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Replica } from '../log/replica';
import { Watchers, WHOLE_LOG } from '../log/watchers';

/** A timer can fire a moment before the wall clock gets there. */
const SLACK_MS = 5;
/** Longer than any wait, and shorter than the longest that a timer can count. */
const FAR_MS = 86_400_000;

/** A call may wait for an hour. It ends as soon as its caller could no longer make it. */
@Injectable()
export class OpenWaits implements OnModuleInit {
  private readonly checks = new Set<() => void>();
  private checked?: Installation;

  constructor(
    private readonly replica: Replica,
    private readonly watchers: Watchers,
  ) {}

  onModuleInit(): void {
    this.watchers.listen(WHOLE_LOG, () => {
      if (this.checked === this.replica.installation) return;
      this.checked = this.replica.installation;
      for (const check of this.checks) check();
    });
  }

  /** The handler is left to run out. What it then reads reaches nobody, and its batch refuses what it submits. */
  guard<Answer>(caller: Caller, door: Door, answer: Answer | Promise<Answer>): Answer | Promise<Answer> {
    if (caller.kind !== 'token' && caller.kind !== 'issuer') return answer;
    return new Promise((resolve, reject) => {
      let timer: NodeJS.Timeout | undefined;
      const forget = (): void => {
        this.checks.delete(check);
        clearTimeout(timer);
      };
      const checkAtItsEnd = (): void => {
        const left = endOf(this.replica.installation, caller) - Date.now();
        clearTimeout(timer);
        if (left < FAR_MS) timer = setTimeout(check, left + SLACK_MS);
      };
      const check = (): void => {
        try {
          requireUnexpired(this.replica.installation, caller, Date.now());
          requireStillAdmitted(this.replica.installation, caller, door);
          checkAtItsEnd();
        } catch (error) {
          forget();
          reject(error as Error);
        }
      };
      this.checks.add(check);
      void Promise.resolve(answer).then(resolve, reject).then(forget);
      checkAtItsEnd();
    });
  }
}
