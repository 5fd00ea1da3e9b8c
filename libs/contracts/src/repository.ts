import { z } from 'zod';
import { limits } from './limits';
import { list, Name, nonBlank, Text } from './scalars';
import { ContractStep, Step } from './step';

const GitUrl = nonBlank(2048).regex(
  /^(\/|(https?|ssh|git|file):\/\/|\w[\w.-]*@\w[\w.-]*:)[^\n]+$/,
  'must be a git URL or an absolute path',
);

export const NewRepository = z.strictObject({
  name: Name,
  url: GitUrl.describe('A git URL or a local path.'),
  setup: Text.optional().describe('A command that installs dependencies, such as `npm ci`. It has the network.'),
  default_steps: list(Step, limits.steps)
    .optional()
    .describe('A task has these, unless an assigner who is not its assignee gives it a hard step.'),
});

export const Repository = z.object({ ...NewRepository.shape, default_steps: z.array(ContractStep) });
export type Repository = z.infer<typeof Repository>;
