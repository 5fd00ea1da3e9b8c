import { hash } from 'node:crypto';
import { z } from 'zod';
import type { Check } from '../forge';
import type { Calls } from './calls';
import { outputOf } from './check-output';
import { GitHubError } from './failures';

const ANNOTATIONS_PER_REQUEST = 50;
const ONE = '/check-runs/{check_run_id}';

/** Branch protection lets `neutral` and `skipped` through as it does `success`. */
const CONCLUSIONS: Record<Check['state'], string | null> = {
  running: null,
  waiting: 'action_required',
  passed: 'success',
  failed: 'failure',
};

const CheckRun = z.object({
  id: z.int(),
  name: z.string(),
  app: z.object({ id: z.int() }).nullable(),
  external_id: z.string().nullable(),
  status: z.string(),
  conclusion: z.string().nullable(),
  started_at: z.string().nullable(),
  completed_at: z.string().nullable(),
  output: z.object({ annotations_count: z.int() }),
});
type CheckRun = z.infer<typeof CheckRun>;

const CheckRuns = z.object({ check_runs: z.array(CheckRun) }).transform(({ check_runs }) => check_runs);

/** What a run's `external_id` says. The digests spare reading its annotations back, and survive GitHub's tidying of text. */
interface Label {
  reference: string;
  title: string;
  annotations: string;
  text: string;
}

const digestOf = (value: unknown): string => hash('sha256', JSON.stringify(value)).slice(0, 12);

export function labelOf(externalId: string | null): Label | undefined {
  const [, reference, title = '', annotations = '', text = ''] =
    /^(.*) (\w{12}) (\w{12}) (\w{12})$/s.exec(externalId ?? '') ?? [];
  return reference === undefined ? undefined : { reference, title, annotations, text };
}

/** The App's own newest run of each name, which is the one that counts. Any App can make a run of any name. */
async function newestRuns(calls: Calls, path: string, parameters: object): Promise<CheckRun[]> {
  const runs = await calls.list(path, { ...parameters, filter: 'all' }, CheckRuns);
  const own = runs.filter(({ app }) => app?.id === calls.app.id).sort((a, b) => a.id - b.id);
  return [...new Map(own.map((run) => [run.name, run])).values()];
}

/** The references of the checks that a suite shows. */
export async function referencesIn(calls: Calls, check_suite_id: number): Promise<string[]> {
  const runs = await newestRuns(calls, '/check-suites/{check_suite_id}/check-runs', { check_suite_id });
  return [...new Set(runs.flatMap(({ external_id }) => labelOf(external_id)?.reference ?? []))];
}

/**
 * A run that has completed never runs again, and an annotation cannot be taken back.
 * One that waits for something new gets a new time, so that no earlier approval answers it.
 */
function canBecome(run: CheckRun, wanted: Label, conclusion: string | null): boolean {
  const label = labelOf(run.external_id);
  return (
    label?.reference === wanted.reference &&
    (run.status !== 'completed' || (run.conclusion === conclusion && label.title === wanted.title)) &&
    (run.output.annotations_count === 0 || label.annotations === wanted.annotations)
  );
}

/** Each write leaves a run from which the next call goes on, so a crash between two neither loses nor repeats anything. */
export async function showCheck(calls: Calls, check: Check): Promise<{ since: string }> {
  const { name, commit, reference, link: details_url } = check;
  const { annotations, ...text } = outputOf(check);
  const label = {
    reference,
    title: digestOf(text.title),
    annotations: digestOf(annotations),
    text: digestOf([text, details_url]),
  };
  const external_id = `${reference} ${label.title} ${label.annotations} ${label.text}`;
  const conclusion = CONCLUSIONS[check.state];
  const status = conclusion ? 'completed' : 'in_progress';
  const state = { status, conclusion: conclusion ?? undefined };
  const contentFrom = (at: number): Record<string, unknown> => ({
    ...{ external_id, details_url },
    output: { ...text, annotations: annotations.slice(at, at + ANNOTATIONS_PER_REQUEST) },
  });
  const update = ({ id }: CheckRun, fields: object): Promise<CheckRun> =>
    calls.write('PATCH', ONE, { check_run_id: id, ...fields }, CheckRun);

  const filter = { ref: commit, check_name: name, app_id: calls.app.id };
  const [found] = await newestRuns(calls, '/commits/{ref}/check-runs', filter);
  let run = found && canBecome(found, label, conclusion) ? found : undefined;
  let sent = run?.output.annotations_count ?? 0;
  if (!run) {
    // A run that is left behind would keep its suite running for ever.
    if (found && found.status !== 'completed') await update(found, { conclusion: 'cancelled' });
    run = await calls.write('POST', '/check-runs', { name, head_sha: commit, ...state, ...contentFrom(0) }, CheckRun);
    sent = ANNOTATIONS_PER_REQUEST;
  } else if (run.status !== status || run.external_id !== external_id) {
    // The conclusion is sent only once, since that sets the time of completion.
    run = await update(run, { ...(run.status !== status && state), ...contentFrom(sent) });
    sent += ANNOTATIONS_PER_REQUEST;
  }
  for (; sent < annotations.length; sent += ANNOTATIONS_PER_REQUEST) await update(run, contentFrom(sent));

  const since = conclusion ? run.completed_at : run.started_at;
  if (!since) throw new GitHubError(`GitHub does not say since when its check run ${run.id} is ${status}.`);
  return { since };
}
