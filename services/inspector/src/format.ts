import { inert } from '@countersign/client/inert';

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
  ['ms', 0.001],
] as const;

export function duration(seconds: number): string {
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? UNITS[4];
  const amount = seconds / size;
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${unit}`;
}

export function ago(time: string): string {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  if (Math.abs(seconds) < 10) return 'just now';
  const length = duration(Math.abs(seconds)).replace(/\.\d/, '');
  return seconds > 0 ? `${length} ago` : `in ${length}`;
}

/** In the browser's time zone, as `2027-01-31 14:05:09`. */
export function localTime(time: string | number): string {
  const date = new Date(time);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace('T', ' ');
}

/** The phrases in which the services give a time in UTC. A time elsewhere, as in a file's name, is someone else's text. */
const SERVER_TIME =
  /(?<=(?:was due at|, written at|(?:been blocked|no heartbeat|waited for \w+) since) )\d{4}-\d\d-\d\dT[\d:.]+Z/g;

export const withLocalTime = (text: string): string =>
  text.replace(SERVER_TIME, (time) => (Number.isNaN(Date.parse(time)) ? time : localTime(time)));

export const number = (value: number): string => value.toLocaleString('en-US');

export { counted } from '@countersign/client/counted';

export const spaced = (code: string): string => code.replaceAll('_', ' ');

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** Drops a terminal's colours, and spells out characters that would hide or reorder text. */
export const legible = (text: string): string =>
  inert(text.replace(/\p{Cc}\[[\d;]*m/gu, (match) => (match.startsWith('\x1b') ? '' : match)));
