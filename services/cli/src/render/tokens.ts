import type { Output } from '@countersign/contracts/operations';
import { table } from '../output';

export function renderToken({ name, token, token_id, token_ids, expires_at, task_id }: Output<'issue_token'>): string {
  if (!token) return `The token was lost on the way. Run \`countersign actor token ${name}\`.`;
  const terms = [task_id && `only for the task ${task_id}`, expires_at && `until ${expires_at}`].filter(Boolean);
  // A token with terms is given beside the others, not in their place.
  const older = terms.length > 0 ? [] : token_ids.filter((id) => id !== token_id);
  const revokes = older.map((id) => `  countersign actor revoke ${id}`);
  return [
    `The token of ${name}, with the id ${token_id}, which is shown only now:`,
    `  export COUNTERSIGN_TOKEN=${token}`,
    ...(terms.length > 0 ? [`It works ${terms.join(', ')}.`] : []),
    ...(revokes.length > 0 ? ['The older ones work until they are revoked:', revokes.join('\n')] : []),
  ].join('\n\n');
}

const toMinute = (time?: string): string | undefined => time?.replace(/:[\d.]+Z$/, 'Z');

function renderEnd({ expires_at, replaced }: Output<'list_tokens'>['tokens'][number]): string {
  const end = [expires_at, replaced?.until].filter(Boolean).sort()[0];
  if (!end) return 'never';
  return `${toMinute(end)}${replaced ? ', rotated' : ''}${Date.parse(end) <= Date.now() ? ', over' : ''}`;
}

export const renderTokens = ({ tokens }: Output<'list_tokens'>): string =>
  table(
    ['ID', 'ISSUED', 'BY', 'ENDS', 'TASK', 'LAST USED'],
    tokens.map((token) => [
      token.token_id,
      toMinute(token.issued_at),
      token.issued_by,
      renderEnd(token),
      token.task_id,
      toMinute(token.last_used_at),
    ]),
    'No tokens.',
  );
