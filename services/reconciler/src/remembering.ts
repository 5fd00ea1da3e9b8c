import { LRUCache } from 'lru-cache';

export type Remembered = <Answer>(key: string, ask: () => Promise<Answer>) => Promise<Answer>;

/** Keeps the answers that git gave, so that a sweep asks only what is new. A failure is asked again. */
export function remembering(max = 100_000): Remembered {
  const answers = new LRUCache<string, Promise<unknown>>({ max });
  return <Answer>(key: string, ask: () => Promise<Answer>) => {
    const answer = (answers.get(key) as Promise<Answer> | undefined) ?? ask();
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    return answer;
  };
}
