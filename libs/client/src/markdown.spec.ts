import fc from 'fast-check';
import type { ParserOptions } from 'prettier';
import { parsers } from 'prettier/plugins/markdown';
import { describe, expect, it } from 'vitest';
import { block, code, plain, resultMarkdown } from './markdown';
import { evidenceWith, findingWith, resultWith, stepFailing } from './testing/results';

interface Node {
  type: string;
  value?: string;
  children?: Node[];
}

const within = ({ children = [] }: Node): Node[] => children.flatMap((child) => [child, ...within(child)]);

/** Prettier's parser is micromark, with GitHub's extensions, mathematics and wiki links. */
const nodesOf = (markdown: string): Node[] => within(parsers.markdown.parse(markdown, {} as ParserOptions) as Node);
const typesIn = (nodes: Node[]): string[] => nodes.map(({ type }) => type);
const textOf = (nodes: Node[]): string => nodes.map(({ value = '' }) => value).join('');
const outsideCode = (nodes: Node[]): string => textOf(nodes.filter(({ type }) => type === 'text'));

const PIECES = [
  ...['`', '```', '~~~', '*', '**', '_', '\\', '|', '# ', '- ', '1. ', '> ', '---', '===', ' ', '    ', '\n', '\n\n'],
  ...[
    '<b>',
    '<!--',
    '&lt;',
    '![a](b)',
    '[a]: b',
    '[^1]',
    '[[a]]',
    '@octocat',
    '#12',
    'GH-12',
    '$a$',
    ':tada:',
    '(',
    '.',
  ],
  ...['https://a.example', 'WWW.a.example', 'a@b.example', 'word'],
];
const hostile = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 }).map((all) => all.join(''));
const holds = (check: (text: string) => void, numRuns = 60): void =>
  fc.assert(
    fc.property(hostile, (text) => void check(text)),
    { seed: 19, numRuns },
  );
const ACTED_ON = /@|#\d|GH-\d|:\/\/|\$|:tada:|\[\[/;

describe('users’ text in Markdown', () => {
  it('stays the same words in plain text, with nothing for a forge to act on', () =>
    holds((text) => {
      const page = nodesOf(plain(text));
      expect(typesIn(page).filter((type) => !/^(?:paragraph|text|inlineCode)$/.test(type))).toEqual([]);
      expect(outsideCode(page)).not.toMatch(ACTED_ON);
      expect(textOf(page)).toBe(text.replace(/\s+/g, ' ').trim());
    }));

  it('stays inside one code span', () =>
    holds((text) => {
      const page = nodesOf(code(text));
      expect(typesIn(page)).toEqual(['paragraph', 'inlineCode']);
      expect(textOf(page)).toBe(text.replaceAll('\n', '\\u000a'));
    }));

  it('stays inside one block', () =>
    holds((text) => expect(typesIn(nodesOf(`${block(text)}\nafter`))).toEqual(['code', 'paragraph', 'text'])));

  it('cannot reorder a line', () => {
    for (const show of [plain, code, block]) expect(show('a\u202eb\x1b')).toMatch(/u202eb\\+u001b/);
  });
});

describe('a result in Markdown', () => {
  const saying = (text: string, times = 1): string => {
    const many = <Item>(item: (at: number) => Item): Item[] => Array.from({ length: times }, (_, at) => item(at));
    const result = resultWith({
      reason: text,
      steps: [
        {
          ...stepFailing(
            many(() => text),
            text,
          ),
          name: text,
          actual: text,
        },
        { name: text, status: 'passed', notes: [text] },
      ],
      findings: many((line) => findingWith({ path: text, line, message: text })),
      disclosures: [{ code: 'flaky', detail: text }],
      shown: { kind: 'fix', word_of: 'diff', witnesses: [text], not_shown: [text] },
    });
    return resultMarkdown(result, { reviewer: text, wrongTests: [{ test: text, reason: text }] });
  };

  it('says what was shown, what was not, and where', () => {
    const gap = findingWith({ rule: 'mutant_unnoticed', message: 'Every test still passes with `a > b` removed.' });
    const result = resultWith({
      steps: [{ name: 'test', status: 'passed', tests: { passed: 2, failed: 0, skipped: 0, failures: [] } }],
      shown: { kind: 'fix', word_of: 'diff', witnesses: ['a.test.js::adds'], not_shown: [] },
      evidence: evidenceWith({ gaps: [gap] }),
    });
    expect(resultMarkdown(result).split('\n')).toEqual([
      '- Judged as a fix or feature, from its diff. Red to green: a.test.js::adds.',
      '- Tests: 2 passed, 0 skipped, 0 still failing.',
      '- Changed lines: 1 witnessed.',
      '- Nobody checked the work against the request itself.',
      ...['', '### Evidence by line', ''],
      '- ○ `src/cart.js:3` `mutant_unnoticed`: Every test still passes with `a > b` removed. Mend it.',
      ...['', '### Steps', ''],
      '- ✓ test (2 passed, 0 failed, 0 skipped)',
    ]);
  });

  it('gives only the name and status of a hidden step', () => {
    const step = { ...stepFailing(['secret'], 'secret'), hidden: true, actual: 'secret', notes: ['secret'] };
    expect(resultMarkdown(resultWith({ outcome: 'failed', steps: [step] }))).toBe(
      '### What failed\n\n**✗ test (hidden)**',
    );
  });

  it('has only our own markup, whatever it quotes', () =>
    holds((text) => {
      const page = nodesOf(saying(text));
      const ours = /^(?:paragraph|text|inlineCode|code|list|listItem|heading|strong)$/;
      expect(typesIn(page).filter((type) => !ours.test(type))).toEqual([]);
      expect(typesIn(page).filter((type) => type === 'heading')).toHaveLength(4);
      expect(outsideCode(page)).not.toMatch(ACTED_ON);
    }, 10));

  it.each(['é`*\x1b', '`'])('fits however much there is of %j, and keeps every section', (piece) => {
    const markdown = saying(piece.repeat(1000), 30);
    expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(50_000);
    expect(markdown).toMatch(/What failed[^]*no room for \d+ more[^]*Disclosures\n\n- `flaky`[^]*Evidence by line/);
  });
});
