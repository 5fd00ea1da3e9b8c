import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { ago, legible, localTime, spaced } from '../format';
import { type Tone, toneOf } from '../tones';

export function Badge({ of, tone = toneOf(of) }: { of: string; tone?: Tone }): VNode {
  return <span class={`badge ${tone}`}>{spaced(of)}</span>;
}

/** Someone's own words. Nothing in them is markup. */
export function Words({ text = '' }: { text?: string }): VNode {
  return <bdi class="words">{legible(text)}</bdi>;
}

export function Code({ text }: { text: string }): VNode {
  return <pre>{legible(text)}</pre>;
}

export function Ago({ time }: { time: string }): VNode {
  return (
    <time dateTime={time} title={localTime(time)}>
      {ago(time)}
    </time>
  );
}

export function TaskLink({ id }: { id: string }): VNode {
  return (
    <a class="mono" href={`#/tasks/${id}`}>
      {id}
    </a>
  );
}

export function Commit({ id }: { id: string }): VNode {
  return <code title={id}>{id.slice(0, 10)}</code>;
}

export function Strikes({ count, limit = 3 }: { count: number; limit?: number }): VNode {
  const label = `${count} of ${limit} strikes`;
  return (
    <span class="strikes" role="img" aria-label={label} title={label}>
      {Array.from({ length: Math.min(12, Math.max(count, limit)) }, (_, index) => (
        <i class={index < count ? 'struck' : ''} />
      ))}
    </span>
  );
}

/** Browsers give the clipboard only to pages on https or loopback, so elsewhere there is no button. */
export function Copy({ label, text }: { label: string; text: string }): VNode | null {
  const [copied, setCopied] = useState(false);
  if (!isSecureContext) return null;
  return (
    <button
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true))}
      onBlur={() => setCopied(false)}
    >
      {copied ? 'Copied' : label}
    </button>
  );
}
