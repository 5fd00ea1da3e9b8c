import { posix } from 'node:path';
import { jsonOf } from '@countersign/agents/presets';
import type { CounterTest } from '@countersign/contracts/counter-test';
import { limits } from '@countersign/contracts/limits';
import { parse } from '@countersign/contracts/parse';
import { CriterionReview } from '@countersign/contracts/run';
import { RelativePath, Text } from '@countersign/contracts/scalars';
import { jsonBytes } from '@countersign/contracts/shorten-result';
import { z } from 'zod';

/** Takes the reviewer's secrets out of a text, and bounds it. */
export type Clean = (text: string, maxBytes?: number) => string;

export class UnreadableAnswer extends Error {}

/** The review that an answer must belong to. */
export interface Asked {
  id: string;
  criteria: string[];
}

export interface Judged {
  criteria: CriterionReview[];
  notes: string;
}

export type WrittenTest = Pick<CounterTest, 'criterion' | 'command' | 'files'>;

const notes = z.string().nullish();
const Answer = z.object({
  criteria: z.array(z.object({ number: z.int(), status: CriterionReview.shape.status, notes })),
  notes,
});

const FirstAnswer = Answer.extend({
  counter_tests: z
    .array(z.object({ criterion: z.int(), command: Text, files: z.record(z.string(), z.string()).nullish() }))
    .max(limits.counterTests, `may hold ${limits.counterTests} tests`)
    .nullish(),
});

const SecondAnswer = Answer.partial().extend({
  decisions: z.array(z.object({ test: z.string(), decision: z.enum(['stand', 'withdraw']), notes })).nullish(),
});

/** An answer is short and comes last. The bounds keep the search for it from growing with what a model prints. */
const TAIL_LENGTH = 200_000;
const TRIES = 200;
const NOTES_BYTES = 2000;

function refuse(why: string): never {
  throw new UnreadableAnswer(why);
}

/** The last JSON object in a message, which may stand in a code fence or after prose. */
function lastObject(message: string): unknown {
  const text = message.slice(-TAIL_LENGTH);
  const end = text.lastIndexOf('}') + 1;
  const starts = [...text.matchAll(/\{\s*"(?:review_id|criteria|notes|counter_tests|decisions)"/g)]
    .slice(-TRIES)
    .reverse();
  // One that was cut off may have been about to correct the one before.
  if ((starts[0]?.index ?? 0) >= end) return undefined;
  for (const { index } of starts) {
    const value = jsonOf(text.slice(index, end));
    if (value !== undefined) return value;
  }
  return undefined;
}

function answerIn<Schema extends z.ZodType>(message: string, id: string, schema: Schema): z.output<Schema> {
  const value = lastObject(message) ?? refuse('it does not end with the JSON object that was asked for');
  if ((value as { review_id?: unknown }).review_id !== id) refuse('/review_id: is not that of this review');
  try {
    return parse(schema, value);
  } catch (error) {
    return refuse((error as Error).message);
  }
}

function judgedIn(answer: z.infer<typeof Answer>, criteria: string[], clean: Clean): Judged {
  const judged = criteria.flatMap((criterion, index) => {
    const entry = answer.criteria.find(({ number }) => number === index + 1);
    return entry ? { criterion, status: entry.status, notes: noted(entry.notes, clean) } : [];
  });
  if (judged.length < criteria.length || answer.criteria.length > criteria.length)
    refuse(`/criteria: must have one entry for each number from 1 to ${criteria.length}`);
  const gaps = judged
    .filter(({ status }) => status === 'unmet')
    .map(({ criterion, notes }) => notes ?? `Not met: ${criterion}`);
  return {
    criteria: judged,
    notes: noted(answer.notes, clean) ?? noted(gaps.join('\n'), clean) ?? 'The reviewer gave no notes.',
  };
}

const noted = (text: string | null | undefined, clean: Clean): string | undefined =>
  clean(text?.trim() ?? '', NOTES_BYTES) || undefined;

/** The answer must belong to this very review, and judge every criterion once. */
export function readAnswer(message: string, { id, criteria }: Asked, clean: Clean): Judged & { tests: WrittenTest[] } {
  const answer = answerIn(message, id, FirstAnswer);
  // A test is cleaned before it runs, since the claim's code can read it.
  const tests = (answer.counter_tests ?? []).map(({ criterion, command, files }, index): WrittenTest => {
    const pointer = `/counter_tests/${index}`;
    if (criteria[criterion - 1] === undefined) refuse(`${pointer}/criterion: must be from 1 to ${criteria.length}`);
    const laid = Object.entries(files ?? {}).map(([given, text]) => {
      const path = posix.normalize(clean(given));
      if (!RelativePath.safeParse(path).success || path === '.' || path.endsWith('/'))
        refuse(`${pointer}/files: ${JSON.stringify(given)} must be the relative path of a file inside the checkout`);
      return [path, clean(text)];
    });
    const test = { criterion, command: clean(command), ...(laid.length > 0 && { files: Object.fromEntries(laid) }) };
    if (jsonBytes(test) > limits.counterTestBytes) refuse(`${pointer}: may hold ${limits.counterTestBytes} bytes`);
    return test;
  });
  return { ...judgedIn(answer, criteria, clean), tests };
}

export interface Decided {
  /** By the name of each test that failed. */
  decisions: Map<string, { stands: boolean; notes?: string }>;
  /** Absent when the reviewer leaves its first judgement as it is. */
  judged?: Judged;
}

/** The answer once the tests have run. It must decide on each of those that `failed`. */
export function readSecondAnswer(message: string, { id, criteria }: Asked, failed: string[], clean: Clean): Decided {
  const answer = answerIn(message, id, SecondAnswer);
  const decisions = failed.map((name) => {
    const [only, ...others] = (answer.decisions ?? []).filter(({ test }) => test === name);
    if (!only || others.length > 0) refuse(`/decisions: must have one entry for ${name}`);
    return [name, { stands: only.decision === 'stand', notes: noted(only.notes, clean) }] as const;
  });
  return {
    decisions: new Map(decisions),
    judged: answer.criteria && judgedIn({ ...answer, criteria: answer.criteria }, criteria, clean),
  };
}
