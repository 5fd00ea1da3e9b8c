import { ClaimFailed, Inconclusive } from '@countersign/proof/inconclusive';
import { ServiceFailed } from './server';

/**
 * A service failed with the claim's code. The claim answers for that if the service works on the base, and fails once
 * more on the claim. `tryOn` runs the same step in a new checkout.
 */
export async function blameService(
  failed: ServiceFailed,
  isHidden: boolean | undefined,
  tryOn: (side: 'base' | 'claim') => Promise<unknown>,
): Promise<never> {
  const failsOn = (side: 'base' | 'claim'): Promise<boolean> =>
    tryOn(side).then(
      () => false,
      (error: unknown) => error instanceof ServiceFailed || Promise.reject(error),
    );
  if (await failsOn('base')) throw failed;
  if (!(await failsOn('claim'))) throw new Inconclusive(`${failed.message}\nIt worked at a second try.`);
  // A server's log quotes what it was asked, and the maker reads this.
  throw new ClaimFailed(`${isHidden ? failed.headline : failed.message}\nIt works on the base, so the claim broke it.`);
}
