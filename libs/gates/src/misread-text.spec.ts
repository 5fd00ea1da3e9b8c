import { describe, expect, it } from 'vitest';
import { redact } from './redact';
import { scanEvidence } from './scan-evidence';
import { scanSummary } from './scan-summary';
import { blocks, defaults, noise } from './testing/scan';

const token = `ghp_${noise(36)}`;
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');

describe.each<[string, (text: string) => string]>([
  ['as UTF-8', (text) => utf16(text).toString()],
  ['as UTF-8, and stored', (text) => utf16(text).toString().replaceAll('\0', '␀')],
  ['as Latin-1', (text) => utf16(text).toString('latin1')],
  ['big-endian and without its mark', (text) => utf16(text).swap16().subarray(2).toString()],
  ['after a line of UTF-8', (text) => `PS> npm test\n${utf16(text).toString()}`],
])('UTF-16 that was read %s', (_name, misread) => {
  const rules = async (kind: string, text: string) =>
    (await scanEvidence([{ kind, text: misread(text) }], defaults)).filter((f) => f.blocking).map((f) => f.rule);

  it('loses its secrets and nothing else', () => {
    const clean = redact(misread(`café ${token} and\r\npassword=${noise(20, 1)}\r\nend`));
    expect(clean.replace(/[\0␀]/g, '')).toMatch(/caf. \[REDACTED\] and\r\npassword=\[REDACTED\]\r\nend$/);
    expect(redact(clean)).toBe(clean);
  });

  it('meets the gates as a log, a diff and a summary', async () => {
    expect(await rules('test', `not ok 1 adds\r\nusing ${token}\r\n`)).toHaveLength(2);
    expect(await rules('test', 'ok 1 adds\r\n# fail 0\r\n')).toEqual([]);
    expect(await rules('diff', '+++ b/a.js\r\n@@ -0,0 +1 @@\r\n+// TODO: add\r\n')).toEqual(['marker_comment']);
    expect(scanSummary(misread('The exporter is a stub.'), defaults)).toMatchObject([{ blocking: true }]);
  });

  it('is refused as a log when the marks of its failures may be lost', async () => {
    expect(await rules('test', '> node --test\r\n✖ adds (1ms)\r\nℹ fail 1\r\n')).toEqual(['unreadable_log']);
  });
});

it('meets the gates as a committed file without a byte order mark', async () => {
  expect(await blocks('a.py', Buffer.from('# TODO: add\n', 'utf16le').toString())).toEqual(['marker_comment']);
});

it('takes a stray NUL for the end of a word', () => {
  expect(redact(`first\0${token}\0last`)).toBe('first\0[REDACTED]\0last');
});
