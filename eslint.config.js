import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig, globalIgnores } from 'eslint/config';
import ts from 'typescript-eslint';

const libraries = ['type:pure', 'type:lib'];

/** The layers of the tasks service, from the top. */
const layers = ['transports', 'access', 'operations', 'relay', 'log', 'store'];

/** These act for a caller, so they reach Postgres only through what confines them to the caller's projects. */
const withoutSql = ['transports', 'operations'];
const SQL = String.raw`/\b(SELECT|INSERT INTO|DELETE FROM|UPDATE \S+ SET|WHERE)\b/`;
const USE_THE_STORE = 'SQL belongs in store/: in a function that takes the call’s `reads`, or in one of `STORES`.';

export default defineConfig(
  globalIgnores(['dist', '.nx', '.countersign', '**/fixtures']),
  js.configs.recommended,
  ts.configs.strict,
  {
    rules: {
      // The type checker knows each environment's globals.
      'no-undef': 'off',
      eqeqeq: 'error',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      // A Nest module is an empty class with a decorator.
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
    },
  },
  {
    files: ['libs/**', 'services/**'].map((folder) => `${folder}/*.{ts,tsx}`),
    ignores: ['**/*.{spec,matrix}.ts', '**/testing/**'],
    plugins: { '@nx': nx },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@nx/enforce-module-boundaries': [
        'error',
        {
          // Modules are imported file by file, so loading one lazily says nothing about its neighbours.
          checkDynamicDependenciesExceptions: ['@countersign/**'],
          allow: ['../../../package.json', '../../../../../package.json', '../../../../docs/*'],
          depConstraints: [
            {
              sourceTag: 'type:pure',
              onlyDependOnLibsWithTags: ['type:pure'],
              bannedExternalImports: ['@nestjs/*', '@nats-io/*', 'pg', 'undici'],
            },
            { sourceTag: 'type:lib', onlyDependOnLibsWithTags: libraries },
            { sourceTag: 'type:service', onlyDependOnLibsWithTags: libraries },
            { sourceTag: 'type:cli', onlyDependOnLibsWithTags: [...libraries, 'type:service'] },
          ],
        },
      ],
    },
  },
  {
    // libs/repo is tagged pure for its paths and parsers. Its git folder runs a program.
    files: ['contracts', 'domain', 'gates', 'work-gate', 'proof', 'trial'].map((name) => `libs/${name}/**/*.ts`),
    rules: { 'no-restricted-imports': ['error', { patterns: ['@countersign/repo/git/*'] }] },
  },
  ...layers.map((layer, place) => ({
    files: [`services/tasks/src/${layer}/**/*.ts`],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            ...layers.slice(0, place).map((above) => ({
              regex: `^(\\.\\./)+${above}/`,
              message: `That layer lies above ${layer}.`,
            })),
            ...(withoutSql.includes(layer) ? [{ regex: '^pg($|[/-])|/store/database$', message: USE_THE_STORE }] : []),
          ],
        },
      ],
    },
  })),
  {
    files: withoutSql.map((layer) => `services/tasks/src/${layer}/**/*.ts`),
    rules: {
      'no-restricted-syntax': [
        'error',
        ...[
          `Literal[value=${SQL}]`,
          `TemplateElement[value.raw=${SQL}]`,
          'CallExpression > MemberExpression[property.name=/^(query|snapshot)$/]',
          'NewExpression[callee.name="Reads"]',
          'Identifier[name="DATABASE_URL"]',
        ].map((selector) => ({ selector, message: USE_THE_STORE })),
      ],
    },
  },
  {
    files: ['**/*.{spec,matrix}.ts', 'test/**', '**/testing/**'],
    rules: { '@typescript-eslint/no-non-null-assertion': 'off' },
  },
);
