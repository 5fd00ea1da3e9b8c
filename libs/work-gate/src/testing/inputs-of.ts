import { reviewBuildPlan } from '../reviews/build-plan';
import { reviewFilePlan } from '../reviews/file-plan';
import { reviewFinalResponse } from '../reviews/final-response';
import { grillMe } from '../reviews/grill-me';
import { reviewImplementation } from '../reviews/implementation';
import { createPreEditContract } from '../reviews/pre-edit-contract';
import { reviewRepoStructure } from '../reviews/repo-structure';
import { reviewSession } from '../reviews/session';
import { receipt } from './examples';

/** Each review, with an input that has the same text in every field. */
export function reviewsOf(text: string) {
  const fill = (fields: string, value: unknown) => Object.fromEntries(fields.split(' ').map((field) => [field, value]));
  const contract = { intent: text, ...fill('likely_files non_goals assumptions checks stop_conditions', [text]) };
  const slice = {
    ...fill('goal stop_condition', text),
    ...fill('inputs outputs allowed_directories forbidden_files checks', [text]),
  };
  const work = { contract, changed_files: [text], receipts: [receipt({ command: text, summary: text })] };
  return [
    [grillMe, { idea: text, ...fill('users core_flows stack storage risk verification', [text]) }],
    [createPreEditContract, contract],
    [reviewBuildPlan, { slices: [slice] }],
    [reviewFilePlan, { files: [{ path: text, purpose: text, ...fill('responsibilities imports', [text]) }] }],
    [reviewRepoStructure, { files: [{ path: text, lines: 1, imports: [text] }] }],
    [reviewImplementation, work],
    [reviewFinalResponse, { message: text, required_checks: [text], receipts: work.receipts }],
    [reviewSession, { ...work, intent: text, final_response: text, memory: [text] }],
  ];
}
