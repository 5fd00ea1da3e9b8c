import type { IncomingHttpHeaders } from 'node:http';
import { Problem } from '@countersign/contracts/problem';
import { verify } from '@octokit/webhooks-methods';
import { z } from 'zod';
import type { News } from '../forge';
import { labelOf } from './check-runs';

/** A request to run a whole suite again does not say which checks are in it. */
export type Heard = News & { suite?: number };

const Action = z.object({ action: z.string() });
const InRepository = z.object({ repository: z.object({ full_name: z.string().regex(/^[\w.-]+\/[\w.-]+$/) }) });
const OfPullRequest = InRepository.extend({ pull_request: z.object({ number: z.int().positive() }) });
const app = z.object({ id: z.int() });
const OfRun = InRepository.extend({ check_run: z.object({ app, external_id: z.string().nullable() }) });
const OfSuite = InRepository.extend({ check_suite: z.object({ app, id: z.int() }) });

/** The actions that can change what a check should show. */
const OF_INTEREST = new Map([
  ['pull_request', ['opened', 'reopened', 'synchronize', 'edited', 'closed', 'ready_for_review', 'converted_to_draft']],
  ['pull_request_review', ['submitted', 'dismissed']],
  ['merge_group', ['checks_requested', 'destroyed']],
  ['check_run', ['rerequested']],
  ['check_suite', ['rerequested']],
]);

export async function checkSignature(secret: string, headers: IncomingHttpHeaders, body: string): Promise<void> {
  const signature = headers['x-hub-signature-256'];
  if (body && signature && (await verify(secret, body, String(signature)))) return;
  const fault = signature ? 'is not that of this body' : 'is missing';
  throw new Problem('E_UNAUTHENTICATED', `X-Hub-Signature-256 ${fault}. Give the App's webhook the forge's secret.`);
}

function jsonOf(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    throw new Problem('E_MALFORMED', "The body is not JSON. Set the webhook's content type to application/json.");
  }
}

/**
 * What a webhook that was signed says. A check's `pull_requests` lacks those from forks and has those into other
 * repositories, so a request to run again names none.
 */
export function readWebhook(appId: number, headers: IncomingHttpHeaders, body: string): Heard | undefined {
  const event = headers['x-github-event'];
  if (typeof event !== 'string') throw new Problem('E_MALFORMED', 'The header X-GitHub-Event is missing.');
  const payload = jsonOf(body);
  const read = <Data>(schema: z.ZodType<Data>): Data => {
    const result = schema.safeParse(payload);
    if (result.success) return result.data;
    throw new Problem('E_MALFORMED', `This ${event} has no valid /${result.error.issues[0]?.path.join('/')}.`);
  };
  if (!OF_INTEREST.get(event)?.includes(read(Action).action)) return undefined;

  const path = read(InRepository).repository.full_name;
  if (event === 'merge_group') return { path };
  if (event === 'check_run') {
    const { app, external_id } = read(OfRun).check_run;
    return app.id === appId ? { path, rerun: labelOf(external_id)?.reference } : undefined;
  }
  if (event === 'check_suite') {
    const { app, id } = read(OfSuite).check_suite;
    return app.id === appId ? { path, suite: id } : undefined;
  }
  return { path, pullRequest: read(OfPullRequest).pull_request.number };
}
