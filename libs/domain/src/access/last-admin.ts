import { Problem } from '@countersign/contracts/problem';
import type { Decision } from '../decision';
import type { Actors, Token } from '../evolve-actors';
import { isPlainAdmin } from './membership';

const lasts = ({ expires_at, replaced, task_id }: Token): boolean => !expires_at && !replaced && !task_id;

/** A caller who came through an issuer has just shown that they can come again. Of its other actors nobody knows that. */
const hasAnAdmin = ({ actors, tokens }: Actors, caller: string): boolean =>
  [...actors.values()]
    .filter((actor) => isPlainAdmin(actor) && !actor.disabled)
    .some(({ name, identified, token_ids }) =>
      identified ? name === caller : token_ids.some((id) => lasts(tokens.get(id) as Token)),
    );

export function requireAnAdminLeft({ installationBefore, installation, caller }: Decision): void {
  if (hasAnAdmin(installation, caller.name) || !hasAnAdmin(installationBefore, caller.name)) return;
  throw new Problem(
    'E_INVALID_STATE',
    'That would leave no admin with a token that does not expire. Issue another first.',
  );
}
