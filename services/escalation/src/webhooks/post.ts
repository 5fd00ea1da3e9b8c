import { createHmac } from 'node:crypto';
import { request } from 'undici';
import { type Message, slackBody, standardBody } from './message';
import type { Webhook } from './parse-webhooks';

/** The headers of Standard Webhooks. The id is the same on every attempt, so that a receiver can drop a repeat. */
function signed(secret: Buffer, { dossier, level }: Message, body: string): Record<string, string> {
  // The time sets it apart from the same notice of another installation, which may post to the same receiver.
  const id = `${dossier.id}-${Date.parse(dossier.opened_at)}-${level}`;
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac('sha256', secret).update(`${id}.${timestamp}.${body}`).digest('base64');
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
}

/**
 * Makes one attempt, and answers why it failed, if it did. That goes on the record, so it quotes neither the
 * receiver's reply nor an error's message: both can hold the URL.
 */
export async function post(webhook: Webhook, message: Message, timeoutSeconds: number): Promise<string | undefined> {
  const body = JSON.stringify(webhook.format === 'slack' ? slackBody(message) : standardBody(message));
  const headers = {
    'content-type': 'application/json',
    'user-agent': 'countersign',
    ...(webhook.format !== 'slack' && signed(webhook.secret, message, body)),
  };
  const signal = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
  try {
    const { statusCode, body: reply } = await request(webhook.url, { method: 'POST', headers, body, signal });
    reply.on('error', () => {}).destroy();
    if (statusCode < 300) return undefined;
    return statusCode < 400 ? `HTTP ${statusCode}: redirects are not followed` : `HTTP ${statusCode}`;
  } catch (error) {
    return signal.aborted
      ? `no answer within ${timeoutSeconds} s`
      : ((error as { code?: string }).code ?? 'no connection');
  }
}
