import { headline, rejectionHeading } from '@countersign/client/describe-inbox';
import { excerpt } from '@countersign/contracts/excerpt';
import type { Dossier } from '@countersign/contracts/inbox';

/** One level of one notice, as a webhook tells it. */
export interface Message {
  dossier: Dossier;
  level: number;
  link?: string;
}

/** Slack refuses a section of more than 3,000 characters. */
const SECTION_LENGTH = 2900;

export const linkTo = (publicUrl: string | undefined, noticeId: string): string | undefined =>
  publicUrl && `${publicUrl.replace(/\/+$/, '')}/#/inbox?notice=${encodeURIComponent(noticeId)}`;

export function standardBody({ dossier, level, link }: Message): object {
  const { id, kind, reason, detail, advice, task, pool, repository, branch, opened_at, rejections, refusal, levels } =
    dossier;
  const { recipients, time } = levels[level] ?? {};
  return {
    type: `notice.${kind}`,
    timestamp: time,
    data: {
      id,
      project: dossier.project,
      kind,
      reason,
      detail,
      advice,
      link,
      level,
      recipients,
      opened_at,
      task,
      pool,
      repository,
      branch,
      rejections,
      refusal,
    },
  };
}

const escaped = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** A rich text element is shown as it is: Slack looks for no markup, mention or link in it. */
const literal = (type: 'rich_text_section' | 'rich_text_preformatted', text: string, bold = false): object => ({
  type: 'rich_text',
  elements: [{ type, elements: [{ type: 'text', text: excerpt(text, SECTION_LENGTH) || '-', style: { bold } }] }],
});

function audience({ dossier, level }: Message): string {
  const recipients = dossier.levels[level]?.recipients ?? [];
  const unanswered = level > 0 ? 'Nobody has acknowledged this yet. ' : '';
  return unanswered + (recipients.length > 0 ? `For ${recipients.join(', ')}.` : 'There is nobody left to ask.');
}

export function slackBody(message: Message): object {
  const { dossier, link } = message;
  const outputs = [
    ...(dossier.refusal ? [['The last refusal', dossier.refusal] as const] : []),
    ...dossier.rejections.map((rejection) => [rejectionHeading(rejection), rejection.output] as const),
  ];
  return {
    // Slack parses this line, which notifications show, so it holds nothing that an agent wrote: not even the task's id.
    text: `Countersign: ${dossier.id}`,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      literal('rich_text_section', headline(dossier), true),
      literal('rich_text_preformatted', dossier.detail),
      literal('rich_text_section', `${dossier.advice}\n${audience(message)}`),
      ...(link
        ? [{ type: 'section', text: { type: 'mrkdwn', verbatim: true, text: `<${escaped(link)}|Open the inbox>` } }]
        : []),
      ...outputs.flatMap(([heading, output]) => [
        literal('rich_text_section', heading, true),
        literal('rich_text_preformatted', output),
      ]),
    ],
  };
}
