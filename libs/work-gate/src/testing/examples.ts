export const now = '2030-03-10T12:00:00.000Z';
export const ago = (seconds: number) => new Date(Date.parse(now) - seconds * 1000).toISOString();
export const alone = { now };
export const commit = 'a'.repeat(40);

export const contract = {
  intent: 'The last page of invoices shows its final row',
  likely_files: ['src/invoices', 'test/invoices.test.ts'],
  non_goals: ['Sorting'],
  assumptions: ['Pages hold 20 rows'],
  checks: ['npm test'],
  stop_conditions: ['The API has to change'],
};

export const receipt = (fields = {}) => ({
  command: 'npm test',
  status: 'passed',
  source: 'local',
  recorded_at: ago(60),
  ...fields,
});

export const message =
  'Fixed the row count in src/invoices/page.ts. `npm test` passes. No assumptions. Nothing remains.';

export const work = { contract, changed_files: ['src/invoices/page.ts'], receipts: [receipt()] };

export const onTask = (task = {}) => ({
  now,
  task: { has_repository: true, acceptance_criteria: ['The final row shows'], step_commands: [], ...task },
});

export const recordedContract = { id: 'b'.repeat(64), likely_files: contract.likely_files, checks: contract.checks };

export const codes = (report) => report.findings.map(({ code }) => code);

/** A secret that is put together here, so that no scanner finds one in this file. */
export const secret = ['ghp', 'Zx81Kq0pLm4Vt7Rb2Nc9Wd5Hs3Jy6Fg1Ae8U'].join('_');
