import { isMisread, isNul, withoutNuls } from '../misread-text';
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

const lastAssignment = (value: string): number => (/^[^]*[:=](?=[^=]{8})/.exec(value)?.[0] ?? value).length;

/** The secrets of a text in order, without overlaps. */
export function findSecrets(text: string): Secret[] {
  return isMisread(text) ? merged([...asWritten(text), ...throughNuls(text)]) : asWritten(text);
}

/** The secrets of the text without its NULs, at their places in the text with them. */
function throughNuls(text: string): Secret[] {
  let [at, letters] = [-1, -1];
  const placeOf = (letter: number): number => {
    while (letters < letter) if (!isNul(text[++at])) letters++;
    return at;
  };
  return asWritten(withoutNuls(text)).map((secret) => ({
    ...secret,
    start: placeOf(secret.start),
    end: placeOf(secret.end - 1) + 1,
  }));
}

function asWritten(text: string): Secret[] {
  if (text.length < SHORTEST_MATCH || !ANY_HINT.test(text)) return [];
  const found: Secret[] = [];
  for (const { name, pattern, rate } of secretRules) {
    pattern.lastIndex = 0;
    for (let match; (match = pattern.exec(text));) {
      const [start, end] = match.indices?.groups?.secret ?? [0, 0];
      const value = text.slice(start, end);
      const confidence = rate(value, match.groups ?? {});
      if (confidence) found.push({ rule: name, start, end, confidence });
      // What was taken for a value may hold the name of the next one.
      if (start > match.index) pattern.lastIndex = start + Math.max(0, lastAssignment(value) - LONGEST_NAME);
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
