import fs from 'node:fs';
import path from 'node:path';
import { WITHOUT_NYC } from '../layout';
import { enclosingRunner } from '../lineage';
import { settings } from '../run';
import { afterLoading, load } from './loading';

/** The folder of the nearest package.json, below the top of the checkout. */
function packageAround(file: string): string | undefined {
  const folder = path.dirname(file);
  if (!folder.startsWith(`${settings.root}/`)) return undefined;
  return fs.existsSync(`${folder}/package.json`) ? folder : packageAround(folder);
}

/** Whether this is one package's script, and each chosen unit lies in a package beside it that has the same script. */
function isForOtherPackages(units: string[]): boolean {
  const [script, here] = [process.env.npm_lifecycle_event, `${process.cwd()}/`];
  if (!script || !packageAround(`${here}package.json`) || process.argv.some((arg) => arg.includes('../'))) return false;
  return units.every((unit) => {
    const folder = packageAround(path.join(settings.root, unit));
    const isBeside = folder && !folder.startsWith(here) && !here.startsWith(`${folder}/`);
    return isBeside && JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8')).scripts?.[script];
  });
}

/** c8 has its command write coverage only if this variable is set when it starts that. */
function spareC8(): void {
  afterLoading(/\/c8\/lib\/commands\/report\.js$/, ({ exports }) => (exports.outputReport = async () => {}));
  const processes = load('node:child_process') as typeof import('node:child_process');
  processes.spawn = new Proxy(processes.spawn, {
    apply(spawn, self, args) {
      delete process.env.NODE_V8_COVERAGE;
      return Reflect.apply(spawn, self, args);
    },
  });
}

/** A narrowed run pays neither for the project's coverage, nor for starting a runner in every package of a workspace. */
export function spareTools(): void {
  const [, program] = /\/(nyc|c8|jest|vitest|_?mocha)(?:\.[cm]?js)?$/.exec(process.argv[1] ?? '') ?? [];
  if (!settings.only || !program || enclosingRunner()) return;
  if (program === 'nyc') Object.assign(process.env, WITHOUT_NYC);
  else if (program === 'c8') spareC8();
  else if (isForOtherPackages(settings.only.map(({ unit }) => unit))) process.exit(0);
}
