import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type AgentName, AGENTS } from '@countersign/agents/names';
import type { Client } from '@countersign/client/client';
import { hasRole } from '@countersign/contracts/actor';
import { NewContract } from '@countersign/contracts/contract';
import { DEFAULT_PROJECT } from '@countersign/contracts/default-project';
import { parse } from '@countersign/contracts/parse';
import type { Repository } from '@countersign/contracts/repository';
import { findWorkTree } from '@countersign/repo/git/work-tree';
import { readConnection } from '@countersign/local/connection';
import { readPrivateJson, writePrivateJson } from '@countersign/local/private-file';
import { which } from '@countersign/local/run';
import { findTarget, givenToken, type Target, withClient } from '../connection';
import { REFUSED, UsageError } from '../errors';
import { startInBackground } from '../local/start-in-background';
import { type OutputOptions, print } from '../output';
import { findingsOf, renderRows, settingRows } from '../trial/render-trial';
import { resultOf, type Tried } from '../trial/try-settings';
import { chooseProject } from './choose-project';
import { planConfig } from './config-files';
import { enrolAgent, enrolPerson } from './enrol';
import { LedgerFile } from './ledger-file';
import { dataFolder, type DataOptions, type Project, projectFile, projectFolder } from './project';
import { type CheckOptions, planRepository } from './register';
import { Snapshots } from './snapshots';
import { remove } from './remove';
import { arrangeReview, describeReview, type Review, setOwnReviewer } from './review';

export interface InitOptions extends DataOptions, OutputOptions, CheckOptions {
  agent?: AgentName;
  person?: string;
  accept?: string[];
  remove?: boolean;
  /** Undefined leaves it as it was. */
  review?: boolean;
}

interface Summary {
  repository: Repository;
  person: string;
  agent: string;
  tokens: string;
  written: string[];
  note?: string;
  trial?: Tried;
  review?: Review;
  without: string[];
}

export async function init(options: InitOptions): Promise<void> {
  const tree = await findWorkTree(process.cwd());
  if (!tree) throw new UsageError('Run this in a git repository. `git init` makes one.');
  if (options.remove) return remove(tree, options);
  const file = projectFile(options, tree);
  const saved = readPrivateJson<Project>(file);
  const agent = options.agent ?? chooseAgent(tree.root, saved);
  const { accept_disclosures } = parse(NewContract.pick({ accept_disclosures: true }), {
    accept_disclosures: options.accept?.filter(Boolean),
  });
  // Everything that can be refused is worked out before anything is changed.
  await planConfig(tree, agent, options);
  if (options.data) process.env.COUNTERSIGN_DATA = options.data;
  const target = await chooseServer(options, saved);
  const local = readConnection(dataFolder(options))?.url === target.url;
  const known = saved?.url === target.url || (local && saved?.local) ? saved : undefined;

  const server = { url: target.url, local, repository: known?.repository };
  const caller = await withClient((client) => client.call('whoami', {}), target);
  const project = await withClient((client) => chooseProject(client, caller, tree.gitFolder, server), target);
  const isPlainAdmin = hasRole(caller, 'admin');
  // On a server that teams share, setting up one project must not make someone an admin of them all.
  const isPlain = isPlainAdmin && (local || project === DEFAULT_PROJECT);

  const setUp = async (client: Client): Promise<Summary> => {
    const snapshots = await Snapshots.open(projectFolder(options, tree), tree);
    const home = { ...server, project, isPlainAdmin };
    const { register, trial, without } = await planRepository(client, home, tree, snapshots, options);
    const admin = { ...target, client, name: caller.name, project, isPlain };
    const person = await enrolPerson(admin, known?.person, options.person);
    const worker = await enrolAgent(admin, known?.agents[agent], agent, person.name);
    const repository = await (isPlain
      ? withClient(register, { url: target.url, token: person.token, project })
      : register(client));

    const data = local ? dataFolder(options) : undefined;
    if (data && options.review === false) setOwnReviewer(data, repository.name);
    const review =
      (options.review ?? saved?.review)
        ? await arrangeReview(client, repository, agent, data, options.review)
        : undefined;

    // The trial may have taken minutes, in which an agent can change its settings.
    const { written, note } = await (await planConfig(tree, agent, options)).write();
    writePrivateJson(file, {
      url: target.url,
      local,
      repository: repository.name,
      person,
      agents: { ...known?.agents, [agent]: worker },
      accept: accept_disclosures ?? saved?.accept,
      review: review && 'reviewer' in review,
    } satisfies Project);
    await (await LedgerFile.open(options, tree)).begin();
    return {
      repository,
      person: person.name,
      agent: worker.name,
      tokens: file,
      written,
      note,
      trial,
      review,
      without,
    };
  };
  const summary = await withClient(setUp, { ...target, project });
  const again = ['init', ...(options.data ? ['--data', options.data] : []), '--agent', agent, '--try'];
  print(options, summary, () => render(summary, again));
  if (isBlocked(summary) || (summary.review && 'lacking' in summary.review)) process.exitCode = REFUSED;
}

/** COUNTERSIGN_URL, else the server that the repository was set up with, else the local one. */
async function chooseServer(options: DataOptions, saved?: Project): Promise<Target> {
  const url = process.env.COUNTERSIGN_URL;
  if (!url && saved && !saved.local) return { url: saved.url, token: givenToken()?.token ?? saved.person.token };
  if (!url) await startInBackground(dataFolder(options));
  // Running it again must also mend a person's token that was revoked.
  return findTarget({ asPerson: false });
}

function chooseAgent(root: string, saved?: Project): AgentName {
  const signs = [
    (name: string) => saved?.agents[name] !== undefined,
    (name: string) => existsSync(join(root, `.${name}`)),
    // A well-known tool for database migrations is also called goose.
    (name: string) => name !== 'goose' && which(name) !== undefined,
  ];
  const [only, ...others] = signs.map((sign) => AGENTS.filter(sign)).find((found) => found.length > 0) ?? [];
  if (only && others.length === 0) return only;
  throw new UsageError(`Say which agent you use, with --agent: ${AGENTS.join(', ')}.`);
}

const isBlocked = ({ trial }: Summary): boolean => resultOf(trial)?.outcome === 'blocked';

function render(summary: Summary, again: string[]): string {
  const { repository, person, agent, tokens, written, note, trial, without } = summary;
  const rows = renderRows([
    ...settingRows(repository, trial),
    ['You', `${person}, who owns the checks and approves`],
    ['Agent', `${agent}, who cannot verify its own work`],
    ['Request', describeReview(summary.review)],
    ['Tokens', tokens],
    ['Wrote', written.join(', ') || 'nothing: the configuration was up to date'],
  ]);
  const ending = isBlocked(summary)
    ? 'Not ready: until then, no work of your agent’s can be verified here.'
    : 'Start your agent here. Whenever it stops after changing files, its work is checked.';
  return [rows.join('\n'), ...without, ...findingsOf(trial, again), [ending, note].filter(Boolean).join('\n')].join(
    '\n\n',
  );
}
