import { Finding } from '@countersign/contracts/finding';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { scanEvidence } from './scan-evidence';
import { Source } from './source/source';
import { defaults, file, scan } from './testing/scan';

const marked = [file('src/a.js', '// TODO a\ndebugger;'), file('vendor/.b/c.js', '// TODO b')];
const blocking = async (settings: Parameters<typeof scan>[1]) =>
  (await scan(marked, settings)).filter((finding) => finding.blocking).map(({ path, line }) => `${path}:${line}`);

describe('the policy', () => {
  it('drops a gate that is off, and records one that is observed', async () => {
    expect(await scan(marked, { modes: { debt_marker_found: 'off' } })).toEqual([]);
    expect(await scan(marked, { modes: { debt_marker_found: 'observe' } })).toMatchObject(
      Array(3).fill({ blocking: false }),
    );
  });

  it('waives by code, rule and path', async () => {
    const waiver = { code: 'debt_marker_found', reason: 'Agreed.' } as const;
    expect(await scan(marked, { waivers: [waiver] })).toMatchObject(Array(3).fill({ blocking: false, waived: true }));
    expect(await blocking({ waivers: [{ ...waiver, rule: 'marker_comment' }] })).toEqual(['src/a.js:2']);
    expect(await blocking({ waivers: [{ ...waiver, path: 'src/*.js' }] })).toEqual(['vendor/.b/c.js:1']);
    expect(await blocking({ waivers: [{ ...waiver, code: 'secret_found' }] })).toHaveLength(3);
  });

  it('keeps what blocks when there are too many findings to list', async () => {
    const findings = await scan([file('a.ts', 'x as any;\n'.repeat(1100)), file('z.ts', 'debugger;')]);
    expect(findings).toHaveLength(1000);
    expect(findings[0]).toMatchObject({ path: 'z.ts', blocking: true });
  });
});

it.each([
  [[{ allow: ['src'] }], 'src/.env/a b.ts', []],
  [[{ allow: ['./src/'] }], 'src2/a.ts', ['outside_allowed_paths']],
  [[{ allow: ['app/[id]/page.tsx'] }], 'app/[id]/page.tsx', []],
  [[{ allow: ['**'], forbid: ['**/*.lock'] }], '.a/b.lock', ['forbidden_path']],
  [[{ forbid: ['ci/**'] }], 'ci/line\nbreak', ['forbidden_path']],
  [[{ allow: ['src/**'] }, { allow: ['src/a/**'] }], 'src/b.ts', ['outside_allowed_paths']],
  [[{ allow: [] }], 'a', ['outside_allowed_paths']],
])('holds the scopes %j against %j', async (scopes, path, rules) => {
  expect((await scan([file(path, '', 'deleted')], { scopes })).map(({ rule }) => rule)).toEqual(rules);
});

describe('any text', () => {
  const pieces = String.raw`" ' ${'`'} """ /* */ // # \ \n { } ( ) [ ] < > </ /> <a ${'${'} #{ $( <<A A r#" R"( %w[ = / TODO skip it('a', def test_a @Test #[test] return assert raise todo!( +++ --- @@ +`;
  const text = fc
    .array(
      fc.oneof(fc.constantFrom(...pieces.split(' '), '\n', ' ', '\r'), fc.string({ unit: 'binary', maxLength: 2 })),
      { size: 'medium' },
    )
    .map((parts) => parts.join(''));
  const path = fc.constantFrom(
    ...'ts tsx py go rs java kt cc cs rb php sh swift'.split(' ').map((extension) => `test/a.${extension}`),
  );
  const run = { seed: 1, numRuns: 400 };

  it('is split without a gap or an overlap', () => {
    fc.assert(
      fc.property(path, text, (name, written) => {
        const source = new Source(name, written);
        expect(source.spans.map(({ start, end }) => source.text.slice(start, end)).join('')).toBe(source.text);
      }),
      run,
    );
  });

  it('gives well-formed findings, and none when it did not change', async () => {
    await fc.assert(
      fc.asyncProperty(path, text, text, async (name, before, after) => {
        const evidence = ['diff', 'build'].map((kind) => ({ kind, text: after }));
        const findings = [...(await scan([file(name, after, before)])), ...(await scanEvidence(evidence, defaults))];
        expect(() => Finding.array().parse(findings)).not.toThrow();
        expect(await scan([file(name, after, after)])).toEqual([]);
      }),
      run,
    );
  });
});
