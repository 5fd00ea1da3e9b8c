import type { Plugin } from 'rolldown';
import { Visitor } from 'rolldown/utils';

/**
 * On Node 20, `{ ...a, b }` gives every object that it makes a hidden class of its own. That takes 1.4 to 3.4 µs in
 * place of 0.1 to 0.4, and slows all code that reads the object. Only a literal that starts with its spread is
 * affected, so this puts a spread of nothing in front, and the source can stay plain.
 */
export const stableShapes: Plugin = {
  name: 'stable-shapes',
  transform: {
    filter: { id: { include: /\.ts$/, exclude: /node_modules/ }, code: '...' },
    handler(code) {
      const starts: number[] = [];
      new Visitor({
        ObjectExpression({ properties: [first, second] }) {
          if (first?.type === 'SpreadElement' && second) starts.push(first.start);
        },
      }).visit(this.parse(code, { lang: 'ts' }));
      // The minifier would remove a plain `...null`.
      return starts
        .toSorted((a, b) => b - a)
        .reduce((text, start) => `${text.slice(0, start)}...(0).nothing, ${text.slice(start)}`, code);
    },
  },
};
