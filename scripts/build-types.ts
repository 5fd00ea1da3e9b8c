// Writes the declarations of the package's exports to dist/types.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import ts from 'typescript';

const { config } = ts.readConfigFile('tsconfig.base.json', ts.sys.readFile);
const { options: shared } = ts.parseJsonConfigFileContent(config, ts.sys, process.cwd());
const options = {
  ...shared,
  noEmit: false,
  declaration: true,
  emitDeclarationOnly: true,
  rootDir: '.',
  outDir: 'dist/types',
};

/** A user's compiler knows neither our path aliases nor imports without an extension. */
function portable(specifier: string, importer: string): string {
  const target = ts.resolveModuleName(specifier, importer, options, ts.sys).resolvedModule;
  if (!target || target.isExternalLibraryImport) return specifier;
  return `./${relative(dirname(importer), target.resolvedFileName)}`.replace(/\.ts$/, '.js');
}

const program = ts.createProgram([`${process.cwd()}/services/cli/src/package-exports.ts`], options);
const { diagnostics } = program.emit(undefined, (path, text, _bom, _onError, [source] = []) => {
  const importer = source?.fileName ?? path;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(
    path,
    text.replace(/(?<=(?:from |import\()['"])[^'"]+(?=['"])/g, (specifier) => portable(specifier, importer)),
  );
});

for (const { messageText } of diagnostics) console.error(ts.flattenDiagnosticMessageText(messageText, '\n'));
process.exitCode = diagnostics.length > 0 ? 1 : 0;
