import { hasRole } from '@countersign/contracts/actor';
import type { Output, Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { LOGIN_SECONDS, type LoginQuestion, type LoginReply } from '@countersign/contracts/questions';
import { subjects } from '@countersign/contracts/subjects';
import { Nats } from '@countersign/runtime/nats';
import { RequestError } from '@nats-io/transport-node';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import { OpenJobs } from './open-jobs';
import { poolOf } from './pool-of';

/** Passes a login from the forge service to whoever may fetch with it, and keeps nothing of it. */
@Injectable()
export class FetchLogins {
  constructor(
    private readonly nats: Nats,
    private readonly replica: Replica,
    private readonly jobs: OpenJobs,
  ) {}

  @Handles('get_fetch_login')
  async get({ url, job }: Parsed<'get_fetch_login'>, { caller }: Call): Promise<Output<'get_fetch_login'>> {
    // A trial can give any name, also that of another project's repository.
    const own = hasRole(caller, 'service:reconciler') ? undefined : await this.jobs.repositoryOf(job, poolOf(caller));
    const repositories = [...this.replica.installation.repositories.values()]
      .filter((each) => each.url === url && (!own || (each.name === own.repository && each.project === own.project)))
      .map(({ name, project }) => ({ name, project }));
    return repositories.length > 0 ? this.ask({ url, repositories }) : {};
  }

  /** Most installations have no forge service, so its absence is no fault. */
  private async ask(question: LoginQuestion): Promise<Output<'get_fetch_login'>> {
    const message = await this.nats.connection
      .request(subjects.logins, JSON.stringify(question), { timeout: LOGIN_SECONDS * 1000 })
      .catch((error: unknown) => {
        if (error instanceof RequestError && error.isNoResponders()) return undefined;
        throw new Problem('E_UNAVAILABLE', 'The forge service does not answer. Check that it is running.');
      });
    const reply = message?.json<LoginReply>() ?? {};
    if ('fault' in reply) throw new Problem('E_UNAVAILABLE', reply.fault);
    return reply;
  }
}
