import { z } from 'zod';
import { Commit, list } from '../scalars';
import { ContractGiven } from './before-editing';
import { commands, entries, globs, MAX_FILES, part, prose } from './parts';
import { Receipts } from './receipt';

const MESSAGE_LENGTH = 64 * 1024;

const Evidence = z.object({
  receipts: Receipts,
  commit: part(Commit, 'The commit under review. On a task it defaults to the latest claim; name it for newer work.'),
});
export type Evidence = z.infer<typeof Evidence>;

const ScopeDecision = z.strictObject({
  paths: globs('The files that the contract did not foresee.'),
  reason: prose('Why they had to change.', 2000),
});

export const Implementation = z.strictObject({
  contract: ContractGiven,
  changed_files: entries('The path of every changed file, from the root of the repository.', MAX_FILES, 1024),
  decisions: part(list(ScopeDecision, 20), 'Each decision to change files beyond likely_files.'),
  ...Evidence.shape,
});
export type Implementation = z.infer<typeof Implementation>;

const account = {
  assumptions: entries('What you assumed, when the message does not say. An empty list means nothing.'),
  remaining: entries('What is left to do, when the message does not say. An empty list means nothing.'),
  root_cause_evidence: prose('What shows the cause that the message names: a reproduction, a trace, a test.'),
};

const finalMessage = prose(
  'Your last message to the user: what changed, how each check ended, what you assumed and what remains.',
  MESSAGE_LENGTH,
);

export const FinalResponse = z.strictObject({
  message: finalMessage,
  required_checks: commands('The checks that had to pass. On a task, those of its pre-edit contract are added.'),
  ...account,
  ...Evidence.shape,
});
export type FinalResponse = z.infer<typeof FinalResponse>;

export const Session = z.strictObject({
  intent: prose('What the user asked for.'),
  ...Implementation.shape,
  memory: entries('Notes that you will keep for later sessions, if any.'),
  final_response: finalMessage,
  ...account,
});
export type Session = z.infer<typeof Session>;
