import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { defineConfig } from 'rolldown';

const [HERE, OUT] = ['services/inspector', 'dist/inspector'];

function writeStaticFiles(): void {
  cpSync(`${HERE}/public`, OUT, { recursive: true });
  const sheets = [
    createRequire(import.meta.url).resolve('uplot/dist/uPlot.min.css'),
    ...readdirSync(`${HERE}/src/styles`).map((file) => `${HERE}/src/styles/${file}`),
  ];
  writeFileSync(`${OUT}/inspector.css`, sheets.map((sheet) => readFileSync(sheet, 'utf8')).join('\n'));
}

export default defineConfig({
  input: { inspector: `${HERE}/src/main.tsx` },
  platform: 'browser',
  tsconfig: `${HERE}/tsconfig.json`,
  plugins: [{ name: 'static-files', writeBundle: writeStaticFiles }],
  output: { dir: OUT, format: 'esm', minify: true },
});
