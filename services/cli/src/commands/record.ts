import { writeFile } from 'node:fs/promises';
import { Problem } from '@countersign/contracts/problem';
import type { Audit } from '@countersign/contracts/record';
import type { Command } from 'commander';
import type { CheckCommitOptions } from '../check-commit';
import { call, withClient } from '../connection';
import { REFUSED, UsageError } from '../errors';
import type { VerdictOptions } from '../look-up-verdict';
import { type OutputOptions, print, printJson } from '../output';
import type { AttestationOptions } from '../record/offline';
import { renderAudit, renderAuditStatus } from '../render/audit';
import { commaSeparated, command, number } from './options';

/** For the calls that read the whole log. */
const PATIENT = { timeoutSeconds: 6 * 3600 };

interface VerifyOptions extends OutputOptions {
  projections: boolean;
  requireAnchor?: boolean;
  key?: string;
}

function report(audit: Audit, options: OutputOptions & { requireAnchor?: boolean }): void {
  print(options, audit, renderAudit);
  if (!audit.ok || (options.requireAnchor && !audit.anchored)) process.exitCode = REFUSED;
}

async function verify(file: string | undefined, options: VerifyOptions): Promise<void> {
  const { key, projections } = options;
  if (file === undefined && key === undefined)
    return report(await call('verify_audit', { projections }, PATIENT), options);
  if (file === undefined || key === undefined)
    throw new UsageError('To check an export, give both the file and --key.');
  const audit = await (await import('../record/offline')).verifyExport(file, key, options);
  if (audit) report(audit, options);
}

function addAuditCommands(audit: Command): void {
  command(audit, 'verify', 'check the whole record, or an export of it with no server; exits 1 if it is broken')
    .argument('[export]', 'a file from `audit export`')
    .option('--key <file>', 'the public key that the export must be signed with')
    .option('--no-projections', 'check only the log, which is faster')
    .option('--require-anchor', 'also exit 1 when the reconciler’s checkpoints cannot be had')
    .action(verify);

  command(audit, 'status', 'say how far the log is signed, and whether it was sound when last looked at').action(
    async (options: OutputOptions) => {
      const status = await call('get_audit_status', {});
      print(options, status, renderAuditStatus);
      if (status.sound === false) process.exitCode = REFUSED;
    },
  );

  command(audit, 'key', 'print the public key that checks exports and attestations').action(
    async (options: OutputOptions) => {
      const { public_key, warning = '' } = await call('get_audit_status', {});
      if (!public_key) throw new Problem('E_UNAVAILABLE', warning);
      print(options, { public_key }, () => public_key.trimEnd());
    },
  );

  command(audit, 'export', 'write the log and a signed checkpoint to a file that can be checked offline')
    .argument('<file>')
    .action(async (file: string, options: OutputOptions) => {
      const { exportLog } = await import('../record/export');
      report(await withClient((client) => exportLog(client, file)), options);
    });

  command(audit, 'rebuild', 'replay the log, and replace the tasks, claims and notices that differ (admin)').action(
    async (options: OutputOptions) =>
      print(options, await call('rebuild_projections', {}, PATIENT), ({ repaired }) =>
        repaired === 0
          ? 'Every projection agrees with the log already.'
          : `Repaired: ${repaired}. Restart the tasks service, in case it has one of the wrong ones in memory.`,
      ),
  );

  command(audit, 'acknowledge', 'put on the record that a restore lost signed events, so that signing resumes (admin)')
    .requiredOption('--reason <text>', 'what happened')
    .action(async (options: OutputOptions & { reason: string }) =>
      print(
        options,
        await call('acknowledge_restore', { reason: options.reason }),
        ({ lost_from, lost_to }) => `The loss of events ${lost_from} to ${lost_to} is on the record.`,
      ),
    );
}

export function addRecordCommands(program: Command): void {
  addAuditCommands(program.command('audit').description('check, export and repair the record'));

  command(program, 'verdict [revision]', 'say whether a commit’s files were verified (default: HEAD); exits 1 if not')
    .option('--repository <name>', 'default: the one that `init` registered here')
    .action(async (revision: string | undefined, options: VerdictOptions) =>
      (await import('../look-up-verdict')).lookUpVerdict(revision ?? 'HEAD', options),
    );

  command(program, 'check-commit [revision]', 'run verified tasks’ steps on a merge queue’s commit (default: HEAD)')
    .requiredOption('--base <revision>', 'the commit onto which the tasks were merged, squashed or rebased')
    .requiredOption('--task <ids>', 'each task whose change it adds (repeatable, or with commas)', commaSeparated)
    .option('--repository <name>', 'default: the one that `init` registered here')
    .option('--wait <seconds>', 'how long to wait (default: until no worker has been at it for an hour)', number)
    .addHelpText('after', '\nExits with 0 when it passes, 1 when it is refused or fails, and 3 while it still runs.')
    .action(async (revision: string | undefined, options: CheckCommitOptions) =>
      (await import('../check-commit')).checkCommit(revision ?? 'HEAD', options),
    );

  command(program, 'attest <task>', 'print a signed in-toto statement that a task, and so its commit, is verified')
    .option('--output <file>', 'instead of standard output')
    .action(async (task_id: string, { output }: { output?: string }) => {
      const attestation = await call('get_attestation', { task_id }, PATIENT);
      if (output) await writeFile(output, `${JSON.stringify(attestation)}\n`);
      else printJson(attestation);
    });

  command(
    program,
    'check-attestation',
    'exit 1 unless an attestation proves a commit or a task verified; needs no server',
  )
    .argument('<file>', 'from `countersign attest`')
    .requiredOption('--key <file>', 'from `countersign audit key`')
    .option(
      '--commit <id>',
      'the full id of the commit that must be attested; in a clone, one of the same files will do',
    )
    .option('--repository <name>', 'the registered repository that it must be attested in')
    .option('--task <id>', 'the task that must be attested')
    .option('--max-age <duration>', 'refuse an older attestation, since work can regress')
    .action(async (file: string, options: AttestationOptions) =>
      (await import('../record/offline')).checkAttestation(file, options),
    );
}
