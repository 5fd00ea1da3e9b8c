import type { Disclosure } from '@countersign/contracts/disclosure';
import type { Task } from '@countersign/contracts/task';
import type { Registry } from './registry';
import { isMaker, isOutward, needsOutsider } from './standing';
import { hardSteps } from './steps';

const NAMES_SHOWN = 10;

function named(items: { name: string }[]): string {
  const shown = items.slice(0, NAMES_SHOWN).map(({ name }) => name);
  return items.length > NAMES_SHOWN ? `${shown.join(', ')} and ${items.length - NAMES_SHOWN} more` : shown.join(', ');
}

/** What anyone who relies on outward work should know of the data that it was checked on. */
export function provenanceDisclosures({ policy }: Registry, task: Task): Disclosure[] {
  if (!isOutward(task)) return [];
  const checks = task.checks ?? [];
  const all = [...task.verification_steps, ...checks];
  const synthetic = all.filter(({ provenance }) => provenance === 'synthetic');
  const unknown = all.filter(({ provenance = 'none' }) => provenance === 'none');
  const ownChecksCount = !needsOutsider(task) || policy.team_rule === 'observe';
  const counted =
    hardSteps(task).length + checks.filter((check) => check.passed && (ownChecksCount || !check.label)).length;

  const disclosures: Disclosure[] = [];
  if (synthetic.length > 0)
    disclosures.push({ code: 'synthetic_data', detail: `Checked on synthetic data: ${named(synthetic)}.` });
  if (unknown.length > 0)
    disclosures.push({ code: 'no_provenance', detail: `The data’s source is not stated for: ${named(unknown)}.` });
  if (disclosures.length === 0 && counted === 0) {
    disclosures.push({
      code: 'no_provenance',
      detail: 'No step, and no check from outside the makers’ team, has passed on real data.',
    });
  }
  return disclosures;
}

/** Everything to disclose about the open claim, should it pass. */
export function disclosuresOf(registry: Registry, task: Task): Disclosure[] {
  const found = task.claims.at(-1)?.result?.disclosures ?? [];
  const hard = hardSteps(task);
  const selfAuthored = hard.length > 0 && hard.every((step) => isMaker(task, step.author));
  return [
    ...provenanceDisclosures(registry, task),
    ...(selfAuthored
      ? [{ code: 'self_authored_steps' as const, detail: `A maker wrote every hard step: ${named(hard)}.` }]
      : []),
    ...found,
  ];
}

/** An assigner who has since become a maker has accepted nothing. */
export function unaccepted(task: Task, disclosures: Disclosure[]): Disclosure[] {
  const accepted: string[] = isMaker(task, task.assigner) ? [] : (task.accept_disclosures ?? []);
  return disclosures.filter(({ code }) => !accepted.includes(code));
}
