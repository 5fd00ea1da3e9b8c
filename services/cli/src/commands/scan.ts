import type { GateSettings } from '@countersign/contracts/finding';
import type { Command } from 'commander';
import { REFUSED } from '../errors';
import { type OutputOptions, print } from '../output';
import { renderFindings } from '../render/findings';
import type { CommitRange } from '../scan-repository';

interface ScanOptions extends CommitRange, OutputOptions {
  strict?: boolean;
  translations?: boolean;
  allow?: string[];
  forbid?: string[];
}

export function addScanCommand(program: Command): void {
  program
    .command('scan')
    .description('run the gates on committed changes, without a server')
    .option('--repo <dir>', 'the git repository', '.')
    .option('--base <rev>', 'where the work started, such as main (default: the parent of --head)')
    .option('--head <rev>', 'the last commit of the work', 'HEAD')
    .option('--strict', 'also block on warnings, such as `as any` and lint suppressions')
    .option('--translations', 'also check locale catalogues and literal text in components')
    .option('--allow <globs...>', 'refuse changes to any other path')
    .option('--forbid <globs...>', 'refuse changes to these paths')
    .option('--json', 'print {"findings": [...]}')
    .addHelpText('after', '\nExits with 0 when nothing blocks, 1 when a finding blocks, and 2 when it cannot scan.')
    .action(scan);
}

async function scan(options: ScanOptions): Promise<void> {
  const { scanRepository } = await import('../scan-repository');
  const findings = await scanRepository(options, settingsOf(options));
  const heading = `Scanned what ${options.head} adds to ${options.base ?? 'its parent'}. Uncommitted work is not read.`;
  print(options, { findings }, () => `${heading}\n\n${renderFindings(findings)}`);
  if (findings.some(({ blocking }) => blocking)) process.exitCode = REFUSED;
}

function settingsOf({ strict, translations, allow, forbid }: ScanOptions): GateSettings {
  const mode = strict ? 'strict' : 'enforce';
  return {
    modes: {
      debt_marker_found: mode,
      scaffolding_found: mode,
      secret_found: mode,
      test_tampering_found: mode,
      translation_missing: translations ? mode : 'off',
    },
    waivers: [],
    scopes: [{ allow, forbid }],
  };
}
