import { Problem } from '@countersign/contracts/problem';
import type { Client } from './client';

interface Kept {
  token: string;
  renewAt: number;
}

/**
 * For NATS, where a JWT cannot sign a call. `client` presents the JWT over HTTP, and trades it for a short token, and
 * for the next when half of that one's life is over.
 */
export function exchangedToken(client: Client): () => Promise<string> {
  let kept: Promise<Kept> | undefined;
  let renewAt = 0;
  const exchange = async (): Promise<Kept> => {
    const { token, expires_at = '' } = await client.call('exchange_token', {});
    if (!token) throw new Problem('E_UNAVAILABLE', 'The answer with the token was lost.');
    return { token, renewAt: (Date.now() + Date.parse(expires_at)) / 2 };
  };
  return async () => {
    if (!kept || Date.now() >= renewAt) {
      renewAt = Infinity;
      kept = exchange();
      kept.then(
        (fresh) => (renewAt = fresh.renewAt),
        () => (renewAt = 0),
      );
    }
    return (await kept).token;
  };
}
