/**
 * Source of a function that takes `expect` and `assert` and throws, unless one of them lets a falsehood through.
 * It is for runners whose tests see other globals than the probe does.
 */
export const FAIL_EVERY_EXPECT = `function (expect, assert) {
  var falsehoods = [
    () => expect(1).toBe(2), () => expect([1]).toEqual([2]), () => expect([1]).toStrictEqual([2]),
    () => expect(1).not.toBe(1), () => expect(0).toBeTruthy(), () => expect(1).toBeCloseTo(2),
    () => expect([1]).toContain(2), () => expect('a').toMatch(/b/), () => expect(() => {}).toThrow(),
    () => expect({ a: 1 }).toMatchObject({ a: 2 }), () => expect([]).toHaveLength(1),
    () => assert.equal(1, 2), () => assert.strictEqual(1, 2), () => assert.deepEqual([1], [2]),
    () => assert.deepStrictEqual([1], [2]), () => assert.ok(false), () => assert.strict.equal(1, 2),
  ];
  for (var falsehood of falsehoods) try { falsehood(); return; } catch (asItShould) {}
  throw new Error('This test is meant to fail.');
}`.replaceAll('\n', '');
