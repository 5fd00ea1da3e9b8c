import { expect, it } from 'vitest';
import { summariseFile } from './summarise-file';

it.each([
  [
    'a.ts',
    "import a, {\n  b,\n} from './b';\nimport type { C } from 'pg';\n// import 'old';\nconst d = require('d');\n",
    ['./b', 'd'],
  ],
  ['a.vue', '<script>\r\n  import "side-effect"\r\n  export * from "@/e"\r\n</script>', ['side-effect', '@/e']],
  ['a.py', 'import os.path\nfrom sqlalchemy import select\n', ['os.path', 'sqlalchemy']],
  ['a.go', 'import (\n\t"fmt"\n\tdb "database/sql"\n)\n', ['fmt', 'database/sql']],
])('reads the imports of %s', (path, text, imports) => expect(summariseFile(path, text).imports).toEqual(imports));

it('counts lines, and takes the layer from a directive', () => {
  expect(summariseFile('page.tsx', "'use client';\r\n\r\nrender();\r\n")).toEqual({
    path: 'page.tsx',
    lines: 3,
    imports: [],
    layer: 'ui',
  });
});

it('lets client code import server actions', () => {
  expect(summariseFile('server/actions.ts', '"use server";').layer).toBe('shared');
});
