/** The share of all the words of two titles that both must have. */
const SIMILAR = 0.6;

const wordsOf = (title: string): Set<string> => new Set(title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu));

/** Finds the items whose title is similar to a given one, without comparing it to each. */
export class TitleIndex<Item> {
  private readonly byWord = new Map<string, { words: Set<string>; item: Item }[]>();

  add(title: string, item: Item): void {
    const entry = { words: wordsOf(title), item };
    for (const word of entry.words) {
      if (!this.byWord.has(word)) this.byWord.set(word, []);
      this.byWord.get(word)?.push(entry);
    }
  }

  similarTo(title: string): Item[] {
    const words = [...wordsOf(title)];
    // A similar title can lack only so many of these words, so it must have one of the rarest few.
    const rarest = words
      .map((word) => this.byWord.get(word) ?? [])
      .sort((one, other) => one.length - other.length)
      .slice(0, words.length - Math.floor(words.length * SIMILAR) + 1);
    return [...new Set(rarest.flat())]
      .filter((entry) => {
        const shared = words.filter((word) => entry.words.has(word)).length;
        return shared / (words.length + entry.words.size - shared) >= SIMILAR;
      })
      .map(({ item }) => item);
  }
}
