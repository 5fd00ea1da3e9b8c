import { expect, it } from 'vitest';
import { mayAlterProcess, mayLeaveFiles } from './side-effects';

const before = 'import os\nfrom shop import (\n  fee,\n  set_mode,\n)\nimport pytest\n';

it.each([
  ['set_mode("legacy")', true],
  ['os.environ.update(MODE="legacy")', true],
  ['os.environ["MODE"] = "legacy"', true],
  ['shop.fee = lambda: 1', true],
  ['setattr(shop, "fee", old)', true],
  ['assert fee(2) == 4', false],
  ['cart = Cart()\n    cart.add(2)', false],
  ['self.total = fee(2)', false],
  ['monkeypatch.setattr(shop, "fee", old)', false],
  ['with pytest.raises(ValueError):\n        fee(-1)', false],
])('takes a new test with %j to alter its process: %s', (body, alters) => {
  const after = `${before}def test_new():\n    ${body}\n`;
  expect([mayAlterProcess({ before, after }), mayAlterProcess({ before: after, after: before })]).toEqual([
    alters,
    alters,
  ]);
});

it.each([
  ['w.WriteHeader(200)\n\tw.Write(body)', false],
  ['w := httptest.NewRecorder()\n\tw.Write(body)', false],
  ['w.Write(store.Create("cache"))', true],
  ['log.Write(body)', true],
  ['log.w.Write(body)', true],
  ['w, _ := cache()\n\tw.Write(body)', true],
  ['func(w *os.File) { w.Write(body) }(cache)', true],
  ['os.WriteFile("cache", body, 0o600)', true],
])('takes a new Go handler with %j to leave files: %s', (body, leaves) => {
  const after = `package shop\nfunc serve(w http.ResponseWriter, r *http.Request) {\n\t${body}\n}\n`;
  expect(mayLeaveFiles({ before: 'package shop\n', after })).toBe(leaves);
});
