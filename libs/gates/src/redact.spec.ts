import { randomUUID } from 'node:crypto';
import { newToken } from '@countersign/contracts/token';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { redact } from './redact';
import { blocks, file, noise, privateKey, scan } from './testing/scan';

const issued = [
  ['countersign_token', `cst_${noise(43)}`],
  ['aws_access_key', `AKIA${noise(16).toUpperCase()}`],
  ['github_token', `ghp_${noise(36)}`],
  ['github_token', `github_pat_${noise(22)}_${noise(59)}`],
  ['gitlab_token', `glpat-${noise(20)}`],
  ['slack_token', `xoxb-1234987-${noise(24)}`],
  ['stripe_key', `sk_live_${noise(24)}`],
  ['model_api_key', `sk-ant-api03-${noise(80)}`],
  ['google_key', `AIza${noise(35)}`],
  ['registry_token', `npm_${noise(36)}`],
  ['json_web_token', `eyJ${noise(20)}.eyJ${noise(30)}.${noise(43)}`],
] as const;

const inContext = [
  (secret: string) => `postgres://app:${secret}@db.internal.corp:5432/app`,
  (secret: string) => `redis://:${secret}@10.1.2.3`,
  (secret: string) => `Authorization: Bearer ${secret}`,
  (secret: string) => `DB_PASSWORD=${secret}`,
  (secret: string) => `  client_secret: ${secret}`,
  (secret: string) => `{"apiKey": "${secret}"}`,
  (secret: string) => `{\\"password\\":\\"${secret}\\"}`,
  (secret: string) => `aws_secret_access_key = ${secret}`,
];

describe('redact', () => {
  it.each(issued)('removes a %s wherever it stands', (_, secret) => {
    for (const before of ['', 'key=', '"', '\\n', '\u001b[31m', '%3D']) {
      expect(redact(`${before}${secret} next`)).toBe(`${before}[REDACTED] next`);
    }
  });

  it('removes every token that Countersign issues', () => {
    for (let count = 0; count < 500; count++) expect(redact(`(${newToken()})`)).toBe('([REDACTED])');
  });

  it.each(inContext.map((write) => [write('…'), write] as const))('removes only the value of %s', (_, write) => {
    expect(redact(write(noise(32)))).toBe(write('[REDACTED]'));
  });

  it.each([
    ['as saved', privateKey()],
    ['in JSON', JSON.stringify(privateKey(''))],
    ['indented, with CRLF', privateKey('OPENSSH ').replaceAll('\n', '\r\n    ')],
    ['added in a diff', privateKey().replace(/^/gm, '+')],
    ['removed in a diff', privateKey().replace(/^/gm, '-')],
    ['cut short', privateKey().slice(0, 150)],
  ])('removes a private key %s', (_, text) => {
    expect(redact(text)).not.toMatch(/[A-Za-z\d]{16}/);
  });

  it.each([
    `commit ${'5f1c0de9ab'.repeat(4)} and sha256:${'9e3779b97f4a7c15'.repeat(4)}`,
    `task ${randomUUID()}, token: ${randomUUID()}`,
    'The password must have 8 characters. Token: expired. The secret is rotated daily.',
    'postgres://app:${DB_PASSWORD}@db/app https://user:<password>@host http://localhost:3000/@scope/x',
    'password = os.environ["PASSWORD"]; token = self.lexer2.next_token; secret: SecretKey256,',
    'curl -H "Authorization: Bearer $COUNTERSIGN_TOKEN" https://example.test',
    'risk-assessment-for-the-whole-of-the-second-quarter task-0123456789abcdef0123456789abcdef',
    'passwd: root:x:0:0::/root:/bin/false',
    'login(password="password123", api_key="test-key-12345")',
    'A key starts with -----BEGIN PRIVATE KEY----- and so on.',
    '"jsonwebtoken": "^9.0.2-beta.1", secretName: tls-cert-v2',
  ])('leaves %s alone', (text) => {
    expect(redact(text)).toBe(text);
  });

  it('copes with a value of megabytes', () => {
    expect(redact(`Bearer ${noise(32).repeat(300_000)}`)).toMatch(/^Bearer \[REDACTED\]/);
  });

  it('changes nothing more the second time', () => {
    const pieces = [...issued.map(([, secret]) => secret), ...inContext.map((write) => write(noise(20))), privateKey()];
    const piece = fc.oneof(fc.constantFrom(...pieces, ' ', '\n', '"', '@', ':', '://', 'password='), fc.string());
    fc.assert(
      fc.property(fc.array(piece), (parts) => {
        const once = redact(parts.join(''));
        expect(redact(once)).toBe(once);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe('secret_found', () => {
  it.each(issued)('reports a %s without quoting it', async (rule, secret) => {
    const findings = await scan([file('src/a.js', `\nconnect('${secret}'); // TODO rotate ${secret}`)]);
    expect(findings).toContainEqual(expect.objectContaining({ code: 'secret_found', rule, line: 2, blocking: true }));
    expect(JSON.stringify(findings)).not.toContain(secret.slice(-12));
  });

  it.each([
    ['deploy/key.pem', privateKey(), 'private_key'],
    ['.env', `DB_PASSWORD=${noise(14)}`, 'assigned_credential'],
    ['run.sh', `export API_TOKEN=${noise(32)}`, 'assigned_credential'],
    ['app.py', `password = "Tr0ub4dor&3"`, 'assigned_credential'],
    ['app.go', `const apiKey = "${noise(32)}"`, 'assigned_credential'],
    ['tests/test_a.py', `key = "ghp_${noise(36)}"`, 'github_token'],
  ])('reads %s', async (path, text, rule) => {
    expect(await blocks(path, text)).toEqual([rule]);
  });

  it.each([
    ['README.md', `AKIA${'IOSFODNN7'}EXAMPLE and ghp_${'x'.repeat(36)}`],
    ['.env.example', 'API_KEY=your-api-key-here-123\nPASSWORD=changeme123'],
    ['compose.yml', 'url: postgres://app:hunter22@db:5432/app'],
    ['src/login.test.ts', `const password = '${noise(20)}';`],
    ['README.md', `Authorization: Basic ${btoa('Username:Password')}`],
    ['a.php', '$options[USERPWD] = "$value[0]:$value[1]";'],
    ['a.config', `PublicKeyToken=${noise(16)}`],
    ['docs/config.rst', `SECRET_KEY = '${noise(32)}'`],
    ['src/login.py', 'password = form2Password1'],
  ])('passes the dummy in %s', async (path, text) => {
    expect(await blocks(path, text)).toEqual([]);
  });

  it('passes a secret that is removed, and reports one that is replaced', async () => {
    const [old, fresh] = [`ghp_${noise(36, 1)}`, `ghp_${noise(36, 2)}`];
    expect(await blocks('a.txt', 'gone', old)).toEqual([]);
    expect(await blocks('a.txt', fresh, old)).toEqual(['github_token']);
  });
});
