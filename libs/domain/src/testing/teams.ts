import type { Problem } from '@countersign/contracts/problem';
import { Board } from './board';

/** Beside the people of `default`: `pia` runs the project `pay`, `sam` runs `web`, and `both` works in each. */
export class Teams extends Board {
  constructor() {
    super();
    this.run('admin', 'create_project', { name: 'pay', sources: ['https://git.test/pay', 'git@git.test:pay/'] });
    this.run('admin', 'create_project', { name: 'web' });
    this.enrol('admin', 'pia', { projects: { pay: ['admin'] } });
    this.enrol('admin', 'sam', { projects: { web: ['admin'] }, forge_users: ['hub:sam'] });
    this.enrol('admin', 'both', { projects: { pay: ['worker'], web: ['viewer'] }, manager: 'sam' });
  }

  actor = (name: string) => this.installation.actors.get(name)!;

  get refusal() {
    return (this.answer as Problem).message;
  }

  in(project: string) {
    this.project = project;
    return this;
  }
}
