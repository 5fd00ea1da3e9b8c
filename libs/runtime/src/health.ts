import { Injectable } from '@nestjs/common';

/** What a service needs before it is ready. A check throws, or answers false, while its need is not met. */
@Injectable()
export class Health {
  private readonly checks = new Map<string, () => boolean | Promise<boolean>>();

  require(name: string, check: () => boolean | Promise<boolean>): void {
    this.checks.set(name, check);
  }

  async failing(): Promise<string[]> {
    const results = await Promise.allSettled([...this.checks.values()].map(async (check) => check()));
    return [...this.checks.keys()].filter((_, index) => {
      const result = results[index];
      return result?.status !== 'fulfilled' || !result.value;
    });
  }
}
