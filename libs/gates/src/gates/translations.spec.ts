import { expect, it } from 'vitest';
import { catalogueFamily } from '@countersign/repo/paths/catalogue-path';
import { file, scan } from '../testing/scan';

const enabled = { modes: { translation_missing: 'enforce' } } as const;
const catalogue = (path: string, after: string, other: string, before = '') => ({
  ...file(path, after, before),
  siblings: { other },
});

it.each([
  ['locales/en.json', '{\n"cart": {"pay": "Pay"}}', '{"cart": {}}', '{"cart": {"pay": "Zahlen"}}'],
  [
    'locales/en.json',
    '{"a_one": "A",\n"b": "B", "a_other": "As"}',
    '{"a_other": "A", "b": ""}',
    '\uFEFF{"a_other": "A", "b": "B"}',
  ],
  ['config/locales/en.yml', 'en:\n  pay: Pay', 'de:\n  other_key: X', 'de:\n  pay: Zahlen'],
  ['messages.properties', '# Cart\npay=Pay', 'a=b', 'pay = Zahlen\r\n'],
  [
    'res/values/strings.xml',
    '<resources>\n<string name="pay">Pay</string>',
    '<resources/>',
    '<string name="pay">Zahlen</string>',
  ],
  ['en.lproj/App.strings', '\n"pay" = "Pay";', '', '"pay" = "Zahlen";'],
  [
    'po/fr.po',
    '\nmsgid "Pay"\nmsgstr "Payer"\n',
    'msgid "A"\nmsgstr "B"\n\nmsgid "Pay"\nmsgstr ""\n',
    'msgid "Pay"\nmsgstr "Zahlen"\n',
  ],
])('wants a new key of %s in the other catalogues', async (path, text, lacking, complete) => {
  expect(await scan([catalogue(path, text, lacking)], enabled)).toMatchObject([{ rule: 'missing_key', path, line: 2 }]);
  expect(await scan([catalogue(path, text, complete)], enabled)).toEqual([]);
  expect(await scan([catalogue(path, text, lacking, text)], enabled)).toEqual([]);
  expect(await scan([catalogue(path, text, lacking)])).toEqual([]);
});

it.each([
  ['locales/en.json', 'locales/pt-BR.json', 'locales/en/cart.json'],
  ['public/locales/en/ui.json', 'public/locales/de/ui.json', 'public/locales/de/cart.json'],
  ['res/values/strings.xml', 'res/values-de/strings.xml', 'res/values-night/strings.xml'],
  ['lib/l10n/app_en.arb', 'lib/l10n/app_pt_BR.arb', 'lib/app_de.arb'],
])('takes %s and %s for one catalogue, and not %s', (path, sibling, stranger) => {
  expect(catalogueFamily(path)).toBeDefined();
  expect(catalogueFamily(sibling)).toBe(catalogueFamily(path));
  expect(catalogueFamily(stranger)).not.toBe(catalogueFamily(path));
});

it('finds literal text in a component', async () => {
  const text =
    "const a = (\n  <p className='big box'>\n    Pay now {t('x')} · 3&nbsp;<code>npm</code>\n    <input placeholder='Your name' />\n  </p>\n);";
  expect(await scan([file('Cart.tsx', text)], enabled)).toMatchObject([{ line: 3 }, { line: 4 }]);
  expect(await scan([file('Cart.test.tsx', text)], enabled)).toEqual([]);
});
