import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { LEFT_OUT, linesOf, PAGES } from './pages';

const read = (path: string) => readFileSync(path, 'utf8');

const anchorsOf = (page: string) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading!
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

it.each(PAGES)('%s links only to files and headings that exist', (page) => {
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

it('lists every page in the README', () => {
  expect(PAGES.filter((page) => !read('README.md').includes(`(${page})`))).toEqual(['README.md']);
});

it('names only npm scripts that exist, and leaves to .ci/run only what that runs', () => {
  const { scripts } = JSON.parse(read('package.json'));
  for (const line of PAGES.flatMap(linesOf)) {
    const script = /^npm run (\S+)/.exec(line)?.[1];
    if (script) expect(scripts).toHaveProperty([script]);
    const inCi = LEFT_OUT['is what .ci/run runs'].exec(line)?.[0];
    if (inCi) expect(read('.ci/run')).toContain(inCi.trim().replace(/^npm (run )?/, ''));
  }
});
