import { type Confidence, secretRules } from './rules';

export interface Secret {
  rule: string;
  start: number;
  end: number;
  confidence: Confidence;
}

const ANY_HINT = new RegExp(secretRules.map(({ hint }) => hint).join('|'), 'i');
const SHORTEST_MATCH = 6;
const LONGEST_NAME = 24;

/** The secrets of a text in order, without overlaps. */
export function findSecrets(text: string): Secret[] {
  if (text.length < SHORTEST_MATCH || !ANY_HINT.test(text)) return [];
  const found: Secret[] = [];
  for (const { name, pattern, rate } of secretRules) {
    pattern.lastIndex = 0;
    for (let match; (match = pattern.exec(text));) {
      const [start, end] = match.indices?.groups?.secret ?? [0, 0];
      const confidence = rate(text.slice(start, end), match.groups ?? {});
      if (confidence) found.push({ rule: name, start, end, confidence });
      // What was taken for a value may end in the name of the next one.
      if (start > match.index) pattern.lastIndex = Math.max(start, end - LONGEST_NAME);
    }
  }
  return merged(found);
}

/** Where rules overlap, the earlier match names the secret, unless it only guessed. */
function merged(found: Secret[]): Secret[] {
  const secrets: Secret[] = [];
  for (const secret of found.sort((a, b) => a.start - b.start)) {
    const last = secrets.at(-1);
    if (!last || secret.start >= last.end) secrets.push(secret);
    else {
      last.end = Math.max(last.end, secret.end);
      if (secret.confidence === 'certain' && last.confidence !== 'certain') {
        Object.assign(last, { rule: secret.rule, confidence: secret.confidence });
      }
    }
  }
  return secrets;
}
