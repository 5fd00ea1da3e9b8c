import { shellQuote } from '@countersign/local/run';
import type { WrittenTest } from '@countersign/verifier/review/read-answer';

/** What the reviewer is to answer. It reads this from the task's description, and calls every criterion met. */
export const script = (tests: Partial<WrittenTest>[], decision: 'stand' | 'withdraw' | 'none' = 'stand') =>
  `SCRIPT ${Buffer.from(JSON.stringify({ tests, decision })).toString('hex')}`;

/** Its notes are what its prompt fenced as data, so that a test can see what it was shown. */
const REVIEWER = String.raw`
  const prompt = require('node:fs').readFileSync(0, 'utf8'), review_id = /data-(\w+)/.exec(prompt)[1];
  const given = Buffer.from(/^SCRIPT (\w+)/m.exec(prompt)[1], 'hex').toString();
  const { tests, decision } = JSON.parse(given.replaceAll('$MODEL_KEY', process.env.MODEL_KEY));
  const fenced = (what) => new RegExp('of="' + what + '">\\n([^]*?)\\n</data-' + review_id).exec(prompt)?.[1];
  const criteria = /^Criteria:\n([^]*?)\n\n/m.exec(prompt)[1].split('\n').map((_, at) => ({ number: at + 1, status: 'met' }));
  const results = JSON.parse(fenced('your counter-tests and their results') ?? 'null');
  const failed = decision === 'none' ? [] : results?.filter(({ status }) => status === 'failed');
  const decisions = failed?.map(({ name, output }) => ({ test: name, decision, notes: process.env.MODEL_KEY + ' saw ' + output }));
  const notes = [fenced('the evidence'), fenced('how the project’s tests are run')].join('\n');
  console.log(JSON.stringify({ review_id, criteria, notes, ...(results ? { decisions } : { counter_tests: tests }) }));`;

export const SCRIPTED_REVIEWER = {
  COUNTERSIGN_REVIEWER: 'scripted',
  COUNTERSIGN_REVIEWER_COMMAND: `node -e ${shellQuote(REVIEWER)}`,
  COUNTERSIGN_REVIEWER_ENV: 'MODEL_KEY',
  MODEL_KEY: 'dummy-model-key',
};
