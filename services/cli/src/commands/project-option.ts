import { type Command, Option } from 'commander';

/**
 * The option stands for COUNTERSIGN_PROJECT, which every client of this process then takes as its default. So an action
 * does not see it, and an agent that the command starts inherits it.
 */
export const inProject = (command: Command, meaning = 'only this project'): Command =>
  command.addOption(new Option('--project <name>', meaning).env('COUNTERSIGN_PROJECT')).hook('preAction', () => {
    const options = command.opts<{ project?: string }>();
    process.env.COUNTERSIGN_PROJECT = options.project ?? '';
    delete options.project;
  });

export const WHERE = 'default: that of the repository or task named, else default, else your only one';
