import fs from 'node:fs';
import path from 'node:path';
import { harmlessly, isOwn, observe, relative } from '../run';
import { beforeReading } from './coverage/start';
import { load } from './loading';
import { ownCallers } from './stack';

const CODE = /\.(?:[cm]?[jt]sx?|node|py)$/;
/** One file that is opened over and over must not use up the looks at the stack that the others need. */
const MAX_LOOKS = 50_000;
const MAX_LOOKS_PER_FILE = 5000;

const reported = new Set<string>();
const isData = (file: string): boolean => isOwn(file) && !CODE.test(file);

/** Both paths are from the top of the checkout. */
export function noteRead(file: string, by: string): void {
  const pair = `${file}\0${by}`;
  if (!isData(file) || !isOwn(by) || reported.has(pair)) return;
  reported.add(pair);
  observe({ kind: 'read', path: file, by });
}

/** Reports which of the checkout's files opens which of its data, and which folders any of them lists. */
export function watchReads(): void {
  const looksByFile = new Map<string, number>();
  let looks = 0;

  function onOpen(target: unknown, flags: unknown): void {
    const writesOnly = typeof flags === 'string' ? /^[wa]/.test(flags) : Number(flags) & fs.constants.O_WRONLY;
    if (writesOnly || typeof target === 'number' || looks >= MAX_LOOKS) return;
    const name = String(target);
    if (name.includes('/node_modules/')) return;
    const file = relative(name.startsWith('file:') ? name : path.resolve(name));
    const earlier = looksByFile.get(file) ?? 0;
    if (!isData(file) || earlier >= MAX_LOOKS_PER_FILE) return;
    looksByFile.set(file, earlier + 1);
    looks++;
    const [caller] = ownCallers();
    if (caller) noteRead(file, caller.file);
  }

  const listed = new Set<string>();
  function onList(target: unknown): void {
    const name = String(target);
    const folder = relative(name.startsWith('file:') ? name : path.resolve(name));
    if (!isOwn(`${folder}/`) || listed.has(folder) || ownCallers('inline').length === 0) return;
    listed.add(folder);
    observe({ kind: 'listed', path: folder });
  }

  function watch<Api extends object>(api: Api, names: (keyof Api & string)[]): void {
    for (const name of names) {
      api[name] = new Proxy(api[name] as Api[typeof name] & (() => unknown), {
        apply(original, self, args: unknown[]) {
          if (name.startsWith('readFile')) harmlessly(() => beforeReading(args[0]));
          if (/dir(?:Sync)?$/.test(name)) harmlessly(() => onList(args[0]));
          else harmlessly(() => onOpen(args[0], name.startsWith('open') ? args[1] : 'r'));
          return Reflect.apply(original, self, args);
        },
      });
    }
  }

  watch(fs, ['readFileSync', 'readFile', 'openSync', 'open', 'createReadStream', 'copyFileSync', 'copyFile']);
  watch(fs, ['readdirSync', 'readdir', 'opendirSync', 'opendir']);
  watch(fs.promises, ['readFile', 'open', 'copyFile', 'readdir', 'opendir']);

  // Only the first file to require some JSON opens it. The others are served from the cache.
  process.on('exit', () =>
    harmlessly(() => {
      for (const [file, module] of Object.entries(load.cache)) {
        if (file.includes('/node_modules/')) continue;
        for (const child of module?.children ?? []) noteRead(relative(child.filename), relative(file));
      }
    }),
  );
}
