import { some } from '@countersign/proof/wording';
import type { Hints } from '@countersign/repo/detect/hints';
import type { NamedStep, Ran, Settings } from './attempt';
import type { MakeAttempt } from './mend';
import { waysFrom } from './settings';

export interface Linted {
  /** With the linters that work as further steps, and with what installs them. */
  settings: Settings;
  kept: Ran[];
  notes: string[];
}

const works = ({ run }: Ran): boolean => !run.failure && run.rewritten.length === 0;

function leftOut({ step, run }: Ran): string {
  const [failure] = run.summary.actual.split(/\n|\. /);
  const why = run.failure ? `fails here already (${failure})` : `rewrites ${some(run.rewritten)}`;
  return `Left out \`${step.command}\`, which ${why}.`;
}

/** Runs the project's linters after the commands that prepare for its tests. One that fails already would hold every claim. */
export async function withLinters(settings: Settings, hints: Hints, make: MakeAttempt): Promise<Linted> {
  const steps = settings.default_steps;
  const linters = Object.entries(hints.linters)
    .filter(([name, command]) => !steps.some((step) => step.name === name || step.command === command))
    .map(([name, command]): NamedStep => ({ type: 'command', name, command }));
  if (linters.length === 0) return { settings, kept: [], notes: [] };
  const before = steps.filter((_, at) => at < steps.findIndex(({ type }) => type === 'test'));

  async function lintAfter(setup: string | undefined): Promise<Linted & { lacksTool: boolean }> {
    const attempt = await make({ ...settings, setup, default_steps: [...before, ...linters] });
    const runs = attempt.runs.filter(({ step }) => linters.includes(step));
    const kept = runs.filter(works);
    return {
      settings: { ...settings, setup, default_steps: [...steps, ...kept.map(({ step }) => step)] },
      kept,
      notes: runs.filter((each) => !works(each)).map(leftOut),
      lacksTool: runs.some(({ run }) => run.unable),
    };
  }

  const plain = await lintAfter(settings.setup);
  const installs = hints.checks.flatMap((checks) => waysFrom(checks, settings)[0]?.lintersSetup ?? []);
  if (!plain.lacksTool || installs.length === 0) return plain;
  const installed = await lintAfter([settings.setup ?? [], installs].flat().join(' && '));
  if (installed.kept.length > plain.kept.length) return installed;
  return installed.lacksTool ? plain : { ...plain, notes: installed.notes };
}
