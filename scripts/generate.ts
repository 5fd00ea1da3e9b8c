import { readFileSync, writeFileSync } from 'node:fs';
import { claudePlugin } from './claude-plugin';
import { asyncapi } from './reference/asyncapi';
import { markdown } from './reference/markdown';
import { openapi } from './reference/openapi';
import { publicOperations } from './reference/schemas';

const json = (value: object): string => `${JSON.stringify(value, null, 1)}\n`;

const routes = publicOperations.map(([name, { route }]) => `  ${name}: ['${route.replace(' ', "', '")}'],\n`);

const takingProject = publicOperations.flatMap(([name, { input }]) =>
  'project' in input.shape ? `  '${name}',\n` : [],
);

const files = {
  'libs/contracts/src/routes.generated.ts': `// Written by \`npm run generate\`, so that a client can start without building every schema.
export const routes: Record<string, [method: string, path: string] | undefined> = {\n${routes.join('')}};

export const takingProject = new Set([\n${takingProject.join('')}]);\n`,
  'docs/openapi.json': json(openapi()),
  'docs/asyncapi.json': json(asyncapi()),
  'docs/reference.md': markdown(),
  ...claudePlugin,
};

for (const [path, text] of Object.entries(files)) {
  if (!process.argv.includes('--check')) writeFileSync(path, text);
  else if (readFileSync(path, 'utf8') !== text) {
    console.error(`${path} is stale. Run \`npm run generate\`.`);
    process.exitCode = 1;
  }
}
