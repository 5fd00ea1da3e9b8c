import type { Operation } from '@countersign/contracts/operation';
import type { z } from 'zod';
import { CONTRACT } from '../support/tasks';

type Input = Record<string, unknown>;

const COMMIT = 'a'.repeat(40);

/** A name that nothing has, of the same shape and near it in order. */
export const strangerOf = (name: string, word: string) =>
  name.includes(word) ? name.replace(word, 'payload') : `${name.slice(0, -6)}000000`;

/** The ways in which a field can hold a name. */
const shapesOf = (name: string): unknown[] => [
  name,
  [name],
  { name, base: COMMIT },
  { name, url: 'https://git.invalid/any.git' },
  { name: 'unregistered', url: name },
  { [name]: ['viewer'] },
  ...[{ parent: name }, { depends_on: [name] }, { supersedes: name }, { assignee: name }, { pool: name }]
    .concat({ repository: { name, base: COMMIT } } as never)
    .map((field) => [{ ...CONTRACT, key: 'entry', ...field }]),
];

const accepts = (schema: z.ZodType, value: unknown) => schema.safeParse(value).success;

/** The caller's own things where the field takes one, so that a call is refused only for the name that is put in. */
function required(name: string, { input, scope }: Operation, own: { task: string; repository: string }): Input {
  const first: Input = { task_id: own.task, name: scope === 'repository' ? own.repository : 'new-name' };
  const others = [
    ...[own.task, true, 1, COMMIT, 'a'.repeat(64), 'a'.repeat(16), 'AAAA', 'https://git.invalid/own.git'],
    ...[
      [own.task],
      [COMMIT],
      ['https://git.invalid/'],
      [{ type: 'command', command: 'true' }],
      [{ ...CONTRACT, key: 'entry' }],
    ],
    { name: own.repository, url: 'https://git.invalid/own.git' },
  ];
  const fields = Object.entries(input.shape as Record<string, z.ZodType>).filter(
    ([, each]) => !accepts(each, undefined),
  );
  return Object.fromEntries(
    fields.map(([field, schema]) => {
      const options = (schema as { options?: unknown[] }).options ?? [];
      const value = [first[field], ...options, ...others].find((each) => accepts(schema, each));
      if (value === undefined) throw new Error(`The walk has no value for ${field} of ${name}. Give it one.`);
      return [field, value];
    }),
  );
}

/**
 * The least input that an operation takes, and then a pair for each field and each way in which it can hold one of
 * `things`. They are worked out from the schema, so a new operation or field is walked without anyone remembering to.
 */
export function inputsOf(
  name: string,
  operation: Operation,
  own: { task: string; repository: string },
  things: { name: string; stranger: string }[],
) {
  const least = required(name, operation, own);
  const pairs = Object.entries(operation.input.shape as Record<string, z.ZodType>).flatMap(([field, schema]) => {
    // What a command takes as prose is stored and never looked up.
    const isProse = !field.endsWith('_id') && shapesOf('some; words').some((value) => accepts(schema, value));
    if (isProse && operation.kind === 'command') return [];
    return things.flatMap((thing) => {
      const strangers = shapesOf(thing.stranger);
      return shapesOf(thing.name).flatMap((value, at) => {
        const [theirs, nobodys] = [value, strangers[at]].map((each) => ({ ...least, [field]: each }));
        return accepts(operation.input, theirs) ? { field, thing, theirs: theirs!, nobodys: nobodys! } : [];
      });
    });
  });
  return { least, pairs };
}
