import type { CommandResult } from '@countersign/sandbox/bubblewrap';
import { howToAllow } from './address-guard';
import { parseHost, type Target } from './hosts';
import type { Outbound } from './outbound';

export interface NetworkedResult extends CommandResult {
  /** Sentences on the connections that a failed command did not get, each after a line break. */
  advice: string;
  /** It failed for want of a host that it may reach, which says nothing of the files that it was given. */
  unreachable: boolean;
}

const REGISTRY_TROUBLE =
  /\b(ETIMEDOUT|E(429|5\d\d))\b|connection timed out|(i\/o|handshake) timeout|read timed out|too many requests|bad gateway|service unavailable|gateway time-?out|certificate verify failed/i;
/** A refusal looks like any of these from inside. */
const NO_CONNECTION =
  /\b(ENOTFOUND|EAI_AGAIN|ECONN(RESET|REFUSED)|ENETUNREACH)\b|could(n't| not) resolve (host|proxy)|failure in name resolution|no such host|NewConnectionError|network is unreachable|connection (refused|reset)|spurious network error/i;
const ADDRESS_AND_PORT = /(?<![\w.])(localhost|\d+(?:\.\d+){3}|\[[\da-f:.]+\])(?::| port |', port=)(\d+)/g;
const MAX_MENTIONS = 20;

/** The gateway never hears of a connection to the sandbox's own loopback or to a bare address, but a failure names it. */
function mentionedIn(text: string): Target[] {
  const mentions = new Set([...text.matchAll(ADDRESS_AND_PORT)].map(([, host, port]) => `${host}:${port}`));
  // These are the gateway's own address, and those that it gives to names.
  const outside = [...mentions].filter((mention) => !/^127\.12[89]\./.test(mention)).slice(-MAX_MENTIONS);
  return outside.flatMap((mention) => (parseHost(mention) as Target | undefined) ?? []);
}

/** Adds what the network had to do with a set-up's failure. */
export async function explainFailure(
  command: string,
  result: CommandResult,
  outbound: Outbound,
): Promise<NetworkedResult> {
  if (result.exitCode === 0) return { ...result, advice: '', unreachable: false };
  const output = `${result.stdout}${result.stderr}`;
  for (const target of mentionedIn(`${command}\n${output}`)) await outbound.check(target);
  const [refused, faults] = [[...outbound.refused.values()], [...outbound.faults]];
  const reasons = refused.map(({ message }) => message).join(', and ');
  const advice = [
    ...faults.map(([target, { reason }]) => `\nThe worker could not reach ${target} (${reason}).`),
    reasons && `\n${reasons}, which a setup may not reach.${howToAllow(refused)}`,
  ].join('');
  const isOnlyRefused = refused.length > 0 && faults.length === 0;
  // A fault may be a mere update check's, unless the failure names its host. On the loopback it is a configured server's.
  const unreachable =
    faults.some(([, { host }]) => host === 'localhost' || output.includes(host)) ||
    REGISTRY_TROUBLE.test(output) ||
    (NO_CONNECTION.test(output) && !isOnlyRefused);
  return { ...result, advice, unreachable };
}
