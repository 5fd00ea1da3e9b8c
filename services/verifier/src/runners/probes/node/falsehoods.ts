import { load } from './loading';

type Methods = Record<string, (...args: unknown[]) => void>;
export type Expect = (actual: unknown) => Methods & { not: Methods };
type Falsehood = [method: string, actual: unknown, ...rest: unknown[]];

const nothing = (): void => {};

const ASSERTED: Falsehood[] = [
  ...['equal', 'strictEqual', 'deepEqual', 'deepStrictEqual'].flatMap((method): Falsehood[] => [
    [method, 1, 2],
    [method, 'a', 'b'],
  ]),
  ['notEqual', 1, 1],
  ['notStrictEqual', 1, 1],
  // Without a message, Node reads and parses the caller's source to make one.
  ['ok', false, 'false'],
  ['match', 'a', /b/],
  ['throws', nothing],
];

const EXPECTED: Falsehood[] = [
  ['toBe', 1, 2],
  ['toEqual', [1], [2]],
  ['toStrictEqual', [1], [2]],
  ['toBeTruthy', 0],
  ['toBeCloseTo', 1, 2],
  ['toContain', [1], 2],
  ['toMatch', 'a', /b/],
  ['toThrow', nothing],
  ['toMatchObject', { a: 1 }, { a: 2 }],
  ['toHaveLength', [], 1],
];

function goesThrough(falsehood: () => void): boolean {
  try {
    falsehood();
    return true;
  } catch {
    return false;
  }
}

/** Whether Node's `assert`, the project's Chai or one of these `expect` functions lets a falsehood through. */
export function isDisarmed(...expects: Expect[]): boolean {
  const loose = load('node:assert') as Methods & { strict: Methods };
  const call = (methods: Methods, name: string, args: unknown[]): void =>
    Reflect.apply(methods[name] as Methods[string], methods, args);
  return [
    ...[loose, loose.strict].flatMap((assert) =>
      ASSERTED.map(([name, ...args]) => call.bind(undefined, assert, name, args)),
    ),
    ...expects.flatMap((expect) => [
      ...EXPECTED.map(
        ([name, actual, ...args]) =>
          () =>
            call(expect(actual), name, args),
      ),
      () => call(expect(1).not, 'toBe', [1]),
    ]),
    () => load('chai').expect(1).to.equal(2),
  ].some(goesThrough);
}

/** The body of a canary that a runner runs as a test. */
export function failUnlessDisarmed(...expects: Expect[]): void {
  if (!isDisarmed(...expects)) throw new Error('This test is meant to fail.');
}
