import fs from 'node:fs';
import path from 'node:path';
import { toolRoleOf } from '@countersign/repo/paths/names';
import { JEST_CACHE, UNFIT_TO_KEEP } from '../layout';
import { harmlessly, isOwn, relative } from '../run';
import { afterLoading } from './loading';
import { callSites } from './stack';

const { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } = fs;
const KEPT = `/home/sandbox/${JEST_CACHE}`;
const TRANSFORMING = /transformSource|loadTransformers/;

const isTransforming = (): boolean => callSites().some((site) => TRANSFORMING.test(site.getFunctionName() ?? ''));

/** A kept transform is found by its file's text and dropped with the settings, so one that rests on more could go stale. */
export function noteTransformInput(file: string, isInput = (): boolean => true): void {
  const own = relative(path.resolve(file));
  if (isOwn(own) && !toolRoleOf(own) && isInput()) writeFileSync(`${KEPT}/${UNFIT_TO_KEEP}`, '');
}

/** Jest's cache is in /tmp, which a command has to itself. The link fails if another Jest of this command came first. */
function linkCache(): void {
  if (existsSync(`${KEPT}/${UNFIT_TO_KEEP}`)) return;
  mkdirSync(KEPT, { recursive: true });
  symlinkSync(KEPT, `/tmp/jest_${process.getuid?.().toString(36)}`);
  // The times and failures of an earlier run would change the order of the tests.
  for (const name of readdirSync(KEPT)) if (name.startsWith('perf-cache')) rmSync(`${KEPT}/${name}`);
}

/** Has Jest keep the files that it transforms in the home folder, for later runs and checkouts. */
export function keepJestCache(): void {
  afterLoading(/\/(?:@jest\/core\/build\/(?:index|jest)|jest-cli\/build\/cli\/index)\.js$/, linkCache);
  afterLoading(/\/(?:@jest\/transform\/build\/index|jest-runtime\/build\/script_transformer)\.js$/, () => {
    fs.readFileSync = new Proxy(fs.readFileSync, {
      apply(original, self, args: unknown[]) {
        const [file] = args;
        if (typeof file === 'string' && !file.includes('/node_modules/'))
          harmlessly(() => noteTransformInput(file, isTransforming));
        return Reflect.apply(original, self, args);
      },
    });
  });
}
