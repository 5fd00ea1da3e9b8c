import { isDeepStrictEqual } from 'node:util';
import { saySame } from '@countersign/contracts/criteria';
import type { Disclosure } from '@countersign/contracts/disclosure';
import { shortenDisclosures } from '@countersign/contracts/shorten-result';
import type { Task } from '@countersign/contracts/task';
import { counterTestDisclosures } from './counter-tests';
import { unmetCriteria } from './criteria';
import type { Decision } from './decision';
import { triesAtTheWork } from './lineage';
import { isCoveredByPrecedent } from './precedents';
import type { Registry } from './registry';
import { isMaker, isOutward, needsOutsider } from './standing';
import { hardSteps } from './steps';

const NAMES_SHOWN = 10;
/** The disclosures of several runs must fit one event, beside the verdict. */
const KEPT_BYTES = 24 * 1024;

function named(items: { name: string }[]): string {
  const shown = items.slice(0, NAMES_SHOWN).map(({ name }) => name);
  return items.length > NAMES_SHOWN ? `${shown.join(', ')} and ${items.length - NAMES_SHOWN} more` : shown.join(', ');
}

/** What anyone who relies on outward work should know of the data that it was checked on. */
export function provenanceDisclosures({ policy }: Registry, task: Task): Disclosure[] {
  if (!isOutward(task)) return [];
  const checks = (task.checks ?? []).filter(({ onlooker, provenance }) => !onlooker || provenance === 'real');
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

/** One disclosure for several with the same code. It lists paths or tests only if each of them does. */
function joined(code: Disclosure['code'], all: Disclosure[]): Disclosure {
  const union = (list: 'paths' | 'tests'): string[] | undefined =>
    all.every((each) => each[list]?.length) ? [...new Set(all.flatMap((each) => each[list] ?? []))] : undefined;
  return { code, detail: all.map(({ detail }) => detail).join('\n'), paths: union('paths'), tests: union('tests') };
}

const oneForEachCode = (all: Disclosure[]): Disclosure[] =>
  shortenDisclosures(
    [...new Set(all.map(({ code }) => code))].map((code) =>
      joined(
        code,
        all.filter((each) => each.code === code),
      ),
    ),
    KEPT_BYTES,
  );

/** What any run disclosed of the open claim's tree, so that neither luck nor other words get the same files through. */
function disclosedOfTree(decision: Decision, task: Task): Disclosure[] {
  const open = task.claims.at(-1);
  const { tree, disclosures: found = [] } = open?.result ?? {};
  if (tree === undefined) return found;
  // An assigner who starts over with another kind asks another question of the same files.
  const ever = triesAtTheWork(decision, task)
    .filter(({ kind }) => kind === task.kind)
    .flatMap(({ acceptance_criteria, claims }) =>
      claims.flatMap(({ result, criteria }) =>
        (result?.tree === tree ? result.disclosures : []).filter(
          // Whether each criterion has a witness depends on the tests that a claim names, as well as on its files.
          ({ code }) =>
            code !== 'criteria_unproven' ||
            (saySame(criteria, open?.criteria) && isDeepStrictEqual(acceptance_criteria, task.acceptance_criteria)),
        ),
      ),
    );
  const key = ({ code, detail, paths, tests }: Disclosure): string => JSON.stringify([code, detail, paths, tests]);
  const earlier = new Map(ever.map((disclosure) => [key(disclosure), disclosure]));
  for (const disclosure of found) earlier.delete(key(disclosure));
  const kept = [...earlier.values()].map((disclosure) => ({
    ...disclosure,
    detail: `Of an earlier claim of the same files: ${disclosure.detail}`,
  }));
  return kept.length === 0 ? found : oneForEachCode([...found, ...kept]);
}

/** Adds to what the runs found. What marks an added disclosure as one for a person stays on the joined one. */
function withAdded(found: Disclosure[], added: Disclosure[]): Disclosure[] {
  if (added.length === 0) return found;
  return oneForEachCode([...added, ...found]).map((each) => ({
    ...added.find(({ code }) => code === each.code),
    ...each,
  }));
}

/** Everything to disclose about the open claim, should it pass. */
export function disclosuresOf(decision: Decision, task: Task): Disclosure[] {
  const hard = hardSteps(task);
  const unmet = unmetCriteria(decision, task);
  const selfAuthored = hard.length > 0 && hard.every((step) => isMaker(task, step.author));
  return [
    ...provenanceDisclosures(decision.registry, task),
    ...(selfAuthored
      ? [{ code: 'self_authored_steps' as const, detail: `A maker wrote every hard step: ${named(hard)}.` }]
      : []),
    ...withAdded(disclosedOfTree(decision, task), [...(unmet ? [unmet] : []), ...counterTestDisclosures(task)]),
  ];
}

/** An assigner who has since become a maker has accepted nothing. */
export function acceptedInAdvance(registry: Registry, task: Task): Disclosure['code'][] {
  const { never_accept = [] } = registry.repositories.get(task.repository?.name ?? '') ?? {};
  const offered = isMaker(task, task.assigner) ? [] : (task.accept_disclosures ?? []);
  return offered.filter((code) => !never_accept.includes(code));
}

/** Nobody has accepted work that its maker calls unfinished, or that fails a counter-test. */
export function unaccepted(registry: Registry, task: Task, disclosures: Disclosure[]): Disclosure[] {
  const accepted = acceptedInAdvance(registry, task);
  return disclosures.filter(
    (each) =>
      each.unmet || each.contested || (!accepted.includes(each.code) && !isCoveredByPrecedent(registry, task, each)),
  );
}
