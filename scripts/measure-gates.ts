// Prints how many of a repository's latest commits the gates would block, and each finding that blocks.
// Usage: npx tsx scripts/measure-gates.ts COMMITS REPOSITORY...
import { scanChanges } from '@countersign/gates/scan-changes';
import { readChanges } from '@countersign/repo/git/changes';
import { git } from '@countersign/repo/git/git';

const [count = '', ...repositories] = process.argv.slice(2);
if (!/^[1-9]\d*$/.test(count) || repositories.length === 0) {
  console.error('Usage: npx tsx scripts/measure-gates.ts COMMITS REPOSITORY...');
  process.exit(2);
}

/** Each step of the main line is one merged change: a squashed commit, or a merge with all that it brought. */
async function measure(
  repository: string,
): Promise<{ repository: string; head: string; commits: number; blocked: number }> {
  const line = (
    await git(['rev-list', '--first-parent', `--max-count=${Number(count) + 1}`, 'HEAD'], { cwd: repository })
  ).split('\n');
  let blocked = 0;
  for (const [index, base] of line.slice(1).entries()) {
    const head = line[index] as string;
    const findings = await scanChanges(await readChanges(repository, base, head), {
      modes: {},
      waivers: [],
      scopes: [],
    });
    const blocking = findings.filter((finding) => finding.blocking);
    if (blocking.length > 0) blocked++;
    for (const { rule, path, line, message } of blocking)
      console.log(`${head.slice(0, 10)} ${rule} ${path}:${line} ${message}`);
  }
  return { repository, head: line[0]?.slice(0, 10) ?? '', commits: line.length - 1, blocked };
}

const rows = [];
for (const repository of repositories) rows.push(await measure(repository));
console.table(rows);
const commits = rows.reduce((sum, row) => sum + row.commits, 0);
const blocked = rows.reduce((sum, row) => sum + row.blocked, 0);
console.log(`${blocked} of ${commits} commits blocked: ${((100 * blocked) / commits).toFixed(2)}%`);
