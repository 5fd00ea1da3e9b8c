/** The source of a pattern for the words that start a runner, or the script that by custom does. */
export const STARTS_TESTS = String.raw`node (?:-\S+ (?:[^-\s]\S* )?)*--test|vitest|jest|mocha|tape|pytest|unittest|go test|cargo test|(?:npm|pnpm|yarn|make) (?:run )?test`;

export const isRunnerName = (word: string): boolean => /^(?:vitest|jest|mocha|tape|pytest|unittest)$/.test(word);
