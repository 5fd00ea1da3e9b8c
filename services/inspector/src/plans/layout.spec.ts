import fc from 'fast-check';
import { expect, it } from 'vitest';
import { CARD, layOut } from './layout';

it('draws no edge that others imply, and leaves out a task without edges', () => {
  const { cards, edges } = layOut([
    { id: 'ship', needs: ['schema', 'api', 'elsewhere'] },
    { id: 'api', needs: ['schema'] },
    { id: 'schema', needs: [] },
    { id: 'docs', needs: ['elsewhere'] },
  ]);
  expect(edges.map(({ from, to }) => `${from} ${to}`)).toEqual(['api ship', 'schema api']);
  expect([...cards.keys()]).toEqual(['ship', 'api', 'schema']);
});

it('puts each task to the right of all that it needs, and no card on another', () => {
  const graphs = fc
    .array(fc.array(fc.nat(30), { maxLength: 3 }), { maxLength: 30, size: 'max' })
    .map((all) =>
      all.map((needs, index) => ({ id: `${index}`, needs: needs.filter((other) => other < index).map(String) })),
    );
  fc.assert(
    fc.property(graphs, (nodes) => {
      const { cards, width, height } = layOut(nodes.toReversed());
      for (const { id, needs } of nodes)
        for (const other of needs) expect(cards.get(other)!.x + CARD.width).toBeLessThan(cards.get(id)!.x);
      for (const card of cards.values()) {
        const overlapping = [...cards.values()].filter(
          ({ x, y }) => x === card.x && Math.abs(y - card.y) < CARD.height,
        );
        expect(overlapping).toEqual([card]);
        expect(card.y >= 0 && card.y + CARD.height <= height && card.x + CARD.width <= width).toBe(true);
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});
