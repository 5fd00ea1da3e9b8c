import { describe, expect, it } from 'vitest';
import { labelledSpots } from './testing/labelled-spots';
import { expectUnseen, useObserver } from './testing/observer';

const run = useObserver();

describe('in a Python script', () => {
  it('a spot ran when its start was reached, and nothing else shows that it was watched', async () => {
    const spots = labelledSpots({
      'shop.py': `\uFEFFdef uncalled(): «uncalled|return 1»
def rate(kilos):
    """The price of a parcel."""
    «head|if kilos > 9:
        «heavy|return 9»
    «elif|elif kilos > 1:
        sign = "é🚚"; «wide|kilos += len(sign)»
    else:
        «light|pass»»»
    try:
        «raises|1 / 0»
        «after|return 0»
    except ZeroDivisionError:
        «handler|global seen»
    «decorated|@staticmethod
    def inner(): «inner|return kilos is 1»»
    «fails|return {}[kilos]»
`.replaceAll('\n', '\r\n'),
      'look.py': `import marshal, shop, sys
def main():
    «main|print(shop.rate.__doc__, dir(shop), dir(sys.modules["builtins"]))»
    print(marshal.loads(open(shop.__cached__, "rb").read()[16:]) == compile(open("shop.py", "rb").read(), "", "exec"))
    shop.rate(2)
main()`,
      'unused.py': 'def unused(): «unused|return 1»',
    });
    const seen = await expectUnseen(run, { files: spots.files, command: 'python3 look.py' }, spots.watch);
    expect(seen.stdout).toContain('True');
    expect(seen.stderr).toContain('KeyError');
    expect(spots.ran(seen)).toEqual({
      ...{ main: [''], head: [''], elif: [''], wide: [''], raises: [''], decorated: [''], fails: [''] },
      ...{ uncalled: [], heavy: [], light: [], after: [], inner: [] },
    });
  });

  it('a function gives shapes, for which none of the project’s code is called', async () => {
    const spots = labelledSpots({
      'shop.py': `import asyncio
class Nosy(type):
    def __hash__(cls): raise SystemExit(3)
class Parcel(dict, metaclass=Nosy):
    __slots__ = ("to", "unset", "__dict__")
    def __init__(self): self.to, self.grams = "a", 1
    def __getattribute__(self, name): raise SystemExit(3)
def each(value): «each!return value»
def same(value): «same!return value»
def maybe(value):
    «maybe!if value: return b""»
    return
async def later(): «later!return await asyncio.sleep(0, True)»
def many(): «many!yield 1»
for value in [1, 2, Parcel(), ("a", None), {"to": [[[1]], 2], "by": []}, dict.fromkeys("abcdefghijklmnopqrstuvwxyz"), ""]:
    assert same(value) is value
each(2.5), each({1: 2}), each({1}), each(each), maybe(1), maybe(0), asyncio.run(later()), list(many())`,
    });
    const seen = await run({ files: spots.files, command: 'python3 -m shop' }, { watch: spots.watch });
    expect(seen.exitCode, seen.log).toBe(0);
    expect(spots.gave(seen, 'same')).toEqual([
      'number',
      { instance: { name: 'Parcel', module: '__main__', fields: { to: 'string', grams: 'number' } } },
      { tuple: ['string', 'nothing'] },
      { dict: { to: { list: [{ list: ['other'] }] }, by: { list: [] } } },
      { dict: Object.fromEntries([...'abcdefghijklmnopqrst'].map((key) => [key, 'nothing'])) },
    ]);
    expect(['each', 'maybe', 'later', 'many'].map((label) => spots.gave(seen, label))).toEqual([
      ['float', { dict: { countersign: 'number' } }, { set: ['number'] }, 'function'],
      ['bytes', 'nothing'],
      ['boolean'],
      [],
    ]);
  });

  it('an installed copy counts only if it is the same, and a file that is loaded unseen is not watched', async () => {
    const spots = labelledSpots({
      'src/shop/__init__.py': '',
      'src/shop/same.py': 'def f(): «same|return 1»',
      'src/shop/stale.py': 'def f(): «stale|return 1»',
      'twin.py': 'def f(): «twin|return 1»',
      'other/twin.py': 'def f(): return 1',
      'moved.py': 'def f(): «moved|return 1»',
      'both.py': 'def f(): «both|return 1»',
      'look.py': `import both, moved, runpy, other.twin, shop.same, shop.stale
for module in moved, other.twin, shop.same, shop.stale: module.f()
runpy.run_path("both.py")["f"]()`,
    });
    const setup = `mkdir site-packages && cp -r src/shop site-packages && echo >> site-packages/shop/stale.py && sed -i s/1/100/ moved.py`;
    const seen = await run(
      { files: spots.files, setup, command: 'PYTHONPATH=site-packages python3 look.py' },
      { watch: spots.watch },
    );
    expect([seen.exitCode, spots.ran(seen)], seen.log).toEqual([0, { same: [''] }]);
  });
});
