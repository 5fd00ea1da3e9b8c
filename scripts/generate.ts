import { writeFileSync } from 'node:fs';
import type { Operations } from '@countersign/contracts/operation';
import { operations } from '@countersign/contracts/operations';

const routes = Object.entries(operations as Operations).flatMap(([name, { route }]) =>
  route ? [`  ${name}: ['${route.replace(' ', "', '")}'],\n`] : [],
);

writeFileSync(
  'libs/contracts/src/routes.generated.ts',
  `// Written by \`npm run generate\`, so that a client can start without building every schema.
export const routes: Record<string, [method: string, path: string] | undefined> = {\n${routes.join('')}};\n`,
);
