// What a contract can ask of a claim besides a summary and a commit: attached evidence, and the work gate.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Task } from '@countersign/contracts/task';
import { shellLine } from '@countersign/repo/shell/quote';
import { decodeText } from '@countersign/repo/text';
import { REVIEWS } from '../gate/command-names';
import { ownCommand } from './config-files';
import type { Workspace } from './workspace';

/** Inside the work tree, which is the only place where the presets may write. */
const FOLDER = '.countersign-claim';

const attachedKinds = ({ evidence_required = [] }: Task): string[] =>
  evidence_required.filter((kind) => kind !== 'summary' && kind !== 'commit');

/** Makes an empty folder that git ignores, so that no attempt is claimed with an earlier one's evidence. */
export function prepareNeeds(task: Task, workspace: Workspace): string[] {
  const kinds = attachedKinds(task).filter((kind) => kind !== 'diff' || !workspace.diff);
  const files = kinds.map((kind) => `${FOLDER}/${kind}`).join(', ');
  const instructions = [
    kinds.length > 0 && `Save the evidence as the real, unedited output of your last run, in: ${files}`,
    task.work_gate === 'required' &&
      `Pass the work gate’s reviews in this order, the first five before you edit: ${REVIEWS.map(([name]) => name).join(', ')}. ` +
        `Write each one’s input as YAML in ${FOLDER}/, and run: ${shellLine(ownCommand())} gate REVIEW FILE --task ${task.id}\n` +
        'With --fields in place of FILE it lists what the input holds.',
  ].filter((text) => text !== false);
  if (instructions.length > 0) {
    const folder = join(workspace.folder, FOLDER);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
    writeFileSync(join(folder, '.gitignore'), '*\n');
  }
  return instructions;
}

/** The real diff, and the files that the agent saved. The server names any kind that is still missing. */
export async function collectEvidence(task: Task, workspace: Workspace): Promise<{ kind: string; text: string }[]> {
  const evidence = [];
  for (const kind of attachedKinds(task)) {
    const file = join(workspace.folder, FOLDER, kind);
    if (kind === 'diff' && workspace.diff) evidence.push({ kind, text: await workspace.diff() });
    else if (existsSync(file)) evidence.push({ kind, text: decodeText(readFileSync(file)) });
  }
  return evidence;
}
