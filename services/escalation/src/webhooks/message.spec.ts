import type { Dossier } from '@countersign/contracts/inbox';
import { expect, it } from 'vitest';
import { linkTo, slackBody } from './message';

function textsIn(value: unknown): { type?: string; text: string }[] {
  if (typeof value !== 'object' || value === null) return [];
  const own = 'text' in value && typeof value.text === 'string' ? [value as { text: string }] : [];
  return [...own, ...Object.values(value).flatMap(textsIn)];
}

it('gives Slack an agent’s words only where it parses nothing, and within its limits', () => {
  const words = '<!channel> <https://elsewhere.example|here> @everyone '.repeat(200);
  const rejection = { task_id: 'elsewhere', claim: 1, strike: 1, claimant: 'builder', output: words };
  const dossier = {
    ...{ id: 'escalation-1', kind: 'escalation', detail: words, advice: 'Resume it.', refusal: words },
    ...{
      task: { id: 'elsewhere', title: words },
      levels: [{ recipients: ['lead'] }],
      rejections: Array(12).fill(rejection),
    },
  } as Dossier;
  const body = slackBody({ dossier, level: 0, link: linkTo('https://countersign.example/', dossier.id) });

  const texts = textsIn(body);
  expect(texts.filter(({ type }) => type !== 'text').map(({ text }) => text)).toEqual([
    'Countersign: escalation-1',
    '<https://countersign.example/#/inbox?notice=escalation-1|Open the inbox>',
  ]);
  expect(texts.filter(({ text }) => text.includes('<!channel>'))).toHaveLength(15);
  expect(Math.max(...texts.map(({ text }) => text.length))).toBeLessThanOrEqual(3000);
  expect((body as { blocks: unknown[] }).blocks.length).toBeLessThanOrEqual(50);
});
