// A verifier fetches with its pool's credentials and reads its own disk, so to name a URL is to read what is there.
import type { Identity } from '@countersign/contracts/actor';
import { Problem } from '@countersign/contracts/problem';
import { isSameRemote, nowhereIn } from '@countersign/repo/addresses';
import type { Installation } from '../installation';
import { holderOf } from './holder';

/** Git and its servers each read escapes and dots in their own way, so what follows a source holds none. */
const PLAIN_PATH = /^(?:\w[\w.+-]*(?:\/|$))+$/;

function isUnder(source: string, url: string): boolean {
  const folder = /[/:]$/.test(source) ? source : `${source}/`;
  return url === source || (url.startsWith(folder) && PLAIN_PATH.test(url.slice(folder.length)));
}

/** A project's admin names only what a plain admin has given the project: the URL of one of its repositories, or a source. */
export function requireSource(installation: Installation, caller: Identity, project: string, url: string): void {
  if (holderOf(installation, caller).isEverywhere) return;
  const repositories = [...installation.repositories.values()];
  if (repositories.some((each) => each.project === project && each.url === url)) return;
  const { sources = [] } = installation.projects.get(project) ?? {};
  const isOthers = repositories.some((each) => each.project !== project && isSameRemote(each.url, url));
  if (!isOthers && [...sources, nowhereIn(project)].some((source) => isUnder(source, url))) return;
  const own =
    sources.length > 0
      ? `at or under ${sources.join(' or ')}, that no other project has`
      : 'under its sources, and it has none';
  throw new Problem(
    'E_FORBIDDEN',
    `An admin of ${project} names only repositories ${own}. An admin of the installation can register this one, ` +
      `or run \`countersign project update ${project} --source URL\`.`,
  );
}
