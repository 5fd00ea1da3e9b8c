import type { IncomingHttpHeaders } from 'node:http';
import { Problem } from '@countersign/contracts/problem';
import type { Forge, News } from '../forge';
import { App, type AppSettings } from './app';
import { Calls } from './calls';
import { referencesIn } from './check-runs';
import { GitHubRepository } from './repository';
import { checkSignature, readWebhook } from './webhooks';

/** GitHub or GitHub Enterprise Server, as an App. */
export class GitHub implements Forge {
  private readonly app: App;
  private readonly secret: string;
  private readonly repositories = new Map<string, GitHubRepository>();

  constructor(settings: AppSettings & { secret: string }) {
    this.app = new App(settings);
    this.secret = settings.secret;
  }

  async hear(headers: IncomingHttpHeaders, body: Buffer): Promise<News[]> {
    const text = body.toString();
    await checkSignature(this.secret, headers, text);
    const heard = readWebhook(this.app.id, headers, text);
    if (heard?.suite === undefined) return heard ? [heard] : [];
    const { path, suite } = heard;
    const references = await referencesIn(this.repository(path).calls, suite).catch(({ message }: Error) => {
      throw new Problem('E_UNAVAILABLE', `The suite's checks could not be read, so ask again later. ${message}`);
    });
    return references.length > 0 ? references.map((rerun) => ({ path, rerun })) : [{ path }];
  }

  /** The same each time, since it holds a token and the answers that make a request free. */
  repository(path: string): GitHubRepository {
    const [owner = '', name = ''] = path.split('/');
    const key = path.toLowerCase();
    const repository = this.repositories.get(key) ?? new GitHubRepository(new Calls(this.app, owner, name));
    this.repositories.set(key, repository);
    return repository;
  }
}
