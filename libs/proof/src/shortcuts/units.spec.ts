import { Layout } from '@countersign/repo/paths/layout';
import { expect, it } from 'vitest';
import type { Change } from '../brief';
import { unitsReaching } from './units';

const SHOP = 'example.com/acme/shop';
const importing = (name: string) => `package x\n\nimport "${name}"\n`;
const files: Record<string, string> = {
  'go.mod': `module ${SHOP}\n`,
  'shop.go': importing(`${SHOP}/vm`),
  'shop_test.go': importing(`${SHOP}/vm`),
  'vm/vm.go': importing('fmt'),
  'vm/vm_test.go': importing('testing'),
  'test/whole/whole_test.go': importing(SHOP),
  'other/other_test.go': importing('example.com/acme/else'),
};
const layout = new Layout(new Set(Object.keys(files)), new Map(Object.entries(files)));
const change = { base: { layout }, claim: { layout }, edits: new Map() } as unknown as Change;
const known = new Set(['', '/vm', '/test/whole', '/other'].map((folder) => SHOP + folder));

it.each([
  ['vm/vm_test.go', ['/vm']],
  ['shop.go', ['', '/test/whole']],
  ['vm/vm.go', ['', '/test/whole', '/vm']],
])('finds the packages of Go that %s is compiled into', (path, folders) => {
  expect(unitsReaching(change, known, [path])?.sort()).toEqual(folders.map((folder) => SHOP + folder));
});
