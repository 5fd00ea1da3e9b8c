import { Injectable } from '@nestjs/common';

type Check = () => boolean | string | Promise<boolean>;

/** What a service needs before it is ready. While its need is not met, a check throws, or answers false or the reason. */
@Injectable()
export class Health {
  private readonly checks = new Map<string, Check>();

  require(name: string, check: Check): void {
    this.checks.set(name, check);
  }

  async failing(): Promise<string[]> {
    const results = await Promise.allSettled([...this.checks.values()].map(async (check) => check()));
    return [...this.checks.keys()].flatMap((name, index) => {
      const result = results[index];
      const answer = result?.status === 'fulfilled' && result.value;
      if (answer === true) return [];
      return answer ? `${name} (${answer})` : name;
    });
  }
}
