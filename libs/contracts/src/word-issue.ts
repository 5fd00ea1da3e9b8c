import type { z } from 'zod';

const UNITS: Record<string, string> = { string: 'character', array: 'item' };

const named = (type: string): string =>
  type === 'int' ? 'a whole number' : type === 'null' ? type : `${/^[aeiou]/.test(type) ? 'an' : 'a'} ${type}`;

const typeOf = (value: unknown): string => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);

function bounded(origin: string, relation: string, bound: number | bigint): string {
  const unit = UNITS[origin];
  return unit ? `must have ${relation} ${bound} ${unit}${bound === 1 ? '' : 's'}` : `must be ${relation} ${bound}`;
}

/** Words zod's usual complaints as our schemas word theirs: as the rest of a sentence that starts with the field. */
export function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'too_big':
      return bounded(issue.origin, issue.inclusive === false ? 'less than' : 'at most', issue.maximum);
    case 'too_small':
      return bounded(issue.origin, issue.inclusive === false ? 'more than' : 'at least', issue.minimum);
    case 'invalid_value':
      return `must be ${issue.values.length > 1 ? 'one of ' : ''}${issue.values.map((each) => JSON.stringify(each)).join(', ')}`;
    case 'invalid_type': {
      if (issue.input === undefined) return 'is required';
      const expected = issue.expected === 'record' ? 'object' : issue.expected;
      const given = typeOf(issue.input);
      return `must be ${named(expected)}${given === 'number' && /int|number/.test(expected) ? '' : `, not ${named(given)}`}`;
    }
    default:
      return undefined;
  }
}
