import { randomInt } from 'node:crypto';
import { newPassword } from '@countersign/local/private-file';
import { type Gitea, type GiteaUser, startGitea } from '../../forge/support/gitea';
import { type GiteaRepository, makeGiteaRepository } from '../../forge/support/gitea-repository';
import { HttpLink } from './http-link';

/** A real Gitea with one repository. Services reach it through one link, and its webhooks reach them through another. */
export class ForgeHost {
  /** The ports of the replicas, one of which gets each webhook, as behind a balancer that makes no health checks. */
  readonly replicas: number[] = [];
  readonly webhooks = new HttpLink(() => this.replicas[randomInt(this.replicas.length)]!);
  /** It carries the calls of the API, and git's fetches. */
  readonly front = new HttpLink(() => Number(new URL(this.gitea!.url).port));
  author!: GiteaUser;
  repository!: GiteaRepository;
  settings: NodeJS.ProcessEnv = {};
  private gitea?: Gitea;

  get cloneUrl(): string {
    return `${this.front.url}/${this.repository.path}.git`;
  }

  async start(folder: string): Promise<void> {
    await Promise.all([this.front.open(), this.webhooks.open()]);
    this.gitea = await startGitea();
    const bot = await this.gitea.user('countersign');
    this.author = await this.gitea.user('author');
    this.repository = await makeGiteaRepository(folder, this.author, 'market', { 'price.txt': '2\n' }, [bot]);
    const { name, path, api } = this.repository;
    const secret = newPassword();
    const config = { url: `${this.webhooks.url}/webhooks/gitea`, content_type: 'json', secret };
    await this.author.call('POST', `${api}/hooks`, { type: 'gitea', active: true, events: ['pull_request'], config });
    const forge = { name: 'gitea', type: 'gitea', url: this.front.url, token: bot.token, secret };
    this.settings = {
      COUNTERSIGN_FORGES: JSON.stringify([{ ...forge, repositories: { [name]: path } }]),
      COUNTERSIGN_FORGE_EVERY: '4s',
    };
  }

  async stop(): Promise<void> {
    for (const link of [this.front, this.webhooks]) link.close();
    await this.gitea?.stop();
  }
}
