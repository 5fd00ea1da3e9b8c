import { z } from 'zod';
import { VISIBLE } from './blank';
import { limits } from './limits';

export const nonBlank = (max: number = limits.textLength): z.ZodString =>
  z
    .string({ error: (issue) => (issue.input === undefined ? 'is required' : undefined) })
    .max(max)
    .regex(VISIBLE, 'must not be blank')
    // Not every reader of a JSON Schema knows Unicode properties.
    .meta({ pattern: '\\S' });

export const Text = nonBlank();

export const list = <Item extends z.ZodType>(item: Item, max: number = limits.listItems): z.ZodArray<Item> =>
  z.array(item).max(max);

/** An actor, team or repository. It has no colon, so it is never mistaken for a service such as `verifier:default`. */
export const Name = z
  .string()
  .max(limits.nameLength)
  .refine(
    (name) => /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._@/-]*$/u.test(name),
    'must start with a letter or digit, and hold only those and . _ @ / -',
  );

/** A task id or a pool: safe as one token of a NATS subject, a URL or a branch name. */
export const Slug = z
  .string()
  .max(limits.nameLength)
  .regex(/^[A-Za-z0-9][A-Za-z0-9_-]*$/, 'must start with a letter or digit, and hold only those, _ and -');

export const GitUrl = nonBlank(2048).regex(
  /^(\/|(https?|ssh|git|file):\/\/|\w[\w.-]*@\w[\w.-]*:)[^\n]+$/,
  'must be a git URL or an absolute path',
);

export const Commit = z
  .string()
  .regex(/^([0-9a-fA-F]{40}|[0-9a-fA-F]{64})$/, 'must be a full commit id, as `git rev-parse HEAD` prints it')
  .toLowerCase();

export const CommitStart = z
  .string()
  .regex(/^[0-9a-fA-F]{4,64}$/, 'must be a commit id, or at least its first four digits');

export const VariableName = z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of a variable');

export const Digest = z.string().regex(/^[0-9a-f]{64}$/, 'must be a SHA-256 digest in hex');

export const Time = z.iso
  .datetime({ offset: true, error: 'must be a time with its offset, such as 2027-03-01T17:00:00Z' })
  .overwrite((time) => {
    const date = new Date(time);
    return Number.isNaN(date.getTime()) ? time : date.toISOString();
  })
  .refine((time) => /^[12]\d{3}-/.test(time), 'must be between the years 1000 and 2999');

export const RelativePath = nonBlank(1024).refine(
  (path) => !path.startsWith('/') && !path.split('/').some((part) => part === '..' || part.toLowerCase() === '.git'),
  'must be a relative path that stays inside the checkout',
);

const UNIT_SECONDS = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400 };
const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)?$/;
const DURATION_HINT = 'must be a number of seconds, or a duration such as "90s", "5m", "2h" or "1d"';

function toSeconds(value: number | string): number {
  if (typeof value === 'number') return value;
  const [, amount, unit = 's'] = DURATION.exec(value) ?? [];
  return Number(amount) * UNIT_SECONDS[unit as keyof typeof UNIT_SECONDS];
}

/** Written as seconds or with a unit; stored as seconds. */
export const seconds = (max: number): z.ZodType<number, number | string> =>
  z
    .union([z.number(), z.string().regex(DURATION, DURATION_HINT)], DURATION_HINT)
    .transform(toSeconds)
    .pipe(z.number().positive().max(max));

export const Branch = nonBlank(255).regex(/^[^-\s~^:?*[\\][^\s~^:?*[\\]*$/, 'must be the name of a branch');
