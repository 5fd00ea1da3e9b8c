import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig, globalIgnores } from 'eslint/config';
import ts from 'typescript-eslint';

const libraries = ['type:pure', 'type:lib'];

/** The layers of the tasks service, from the top. */
const layers = ['transports', 'access', 'operations', 'relay', 'log', 'store'];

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
  ...layers.slice(1).map((layer, above) => ({
    files: [`services/tasks/src/${layer}/**/*.ts`],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: `^(\\.\\./)+(${layers.slice(0, above + 1).join('|')})/`,
              message: `That layer lies above ${layer}.`,
            },
          ],
        },
      ],
    },
  })),
  {
    files: ['**/*.{spec,matrix}.ts', 'test/**', '**/testing/**'],
    rules: { '@typescript-eslint/no-non-null-assertion': 'off' },
  },
);
