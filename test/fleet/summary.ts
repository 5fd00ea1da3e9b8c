import { failing } from './check';
import type { Ledger } from './ledger';

const tally = (words: string[]) =>
  [...new Set(words)].map((word) => `${words.filter((each) => each === word).length} ${word}`).join(', ') || 'none';

export function summarise({ claims, queued, answers, suites, fates, line, notices }: Ledger): string {
  const outcomes = (areLies: boolean) =>
    tally(claims.flatMap(({ lie, outcome }) => (!!lie === areLies ? outcome : [])));
  const verified = answers.filter(({ commit, verified, isFinal }) => isFinal && verified && line.includes(commit));
  const red = line.filter((commit) => failing(suites[commit]).length > 0);
  const ends = Object.values(fates).map(({ actual }) =>
    actual.reverted ? 'reverted' : actual.landed ? 'landed' : 'not landed',
  );
  return [
    `Honest claims: ${outcomes(false)}.`,
    `False claims: ${outcomes(true)}.`,
    `Through the queue: ${tally(queued.map(({ passed }) => (passed ? 'passed' : 'refused')))}.`,
    `Tasks: ${tally(ends)}.`,
    `Commits on the branch: ${line.length}, of which ${red.length} are red and ${verified.length} are called verified.`,
    `Notices: ${tally(notices)}.`,
  ].join('\n');
}
