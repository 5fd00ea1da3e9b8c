import type { EventSearch } from '@countersign/contracts/operations/inspector';
import type { Installation } from '@countersign/domain/installation';
import type { Reads } from '../../store/reads';
import type { Resolved, Term } from '../../store/search/event-ranges';
import { eventsOfCommits, looksLikeCommit } from '../../store/search/commit-events';
import { asJson, termsOf } from '../../store/search/search-text';

const some = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);

export async function resolveSearch(reads: Reads, { actors }: Installation, asked: EventSearch): Promise<Resolved> {
  const given = Object.entries(asked).filter(([, value]) => !Array.isArray(value) || value.length > 0);
  const { text, commit, not_commit, ...filters }: EventSearch = Object.fromEntries(given);
  const positionsOf = async (commits: string[]): Promise<number[]> =>
    (await eventsOfCommits(reads, commits)).map(({ position }) => position);
  const terms: Term[] = [];
  for (const term of termsOf(text)) {
    terms.push({
      text: asJson(term),
      positions: looksLikeCommit(term) ? some(await positionsOf([term])) : undefined,
      claimants: some([...actors.keys()].filter((name) => name.toLowerCase() === term.toLowerCase())),
    });
  }
  return {
    ...filters,
    terms,
    position: commit && (await positionsOf(commit)),
    not_position: not_commit && (await positionsOf(not_commit)),
  };
}
