/** An assignment of what a command prints, where that command makes random text. */
const AT_RANDOM =
  /\b([A-Z][A-Z\d_]*)=["']?(?:\$\(|`)[^\n`]{0,200}?(?:\bopenssl rand\b|\/dev\/u?random\b|\buuidgen\b|\bpwgen\b|\brandomBytes\b|\brandomUUID\b|\bsecrets\.token_|\bSecureRandom\b|\b(?:rails|rake) secret\b)/g;

/** It is as long as keys commonly must be, reads as hex and as base64, and is plainly no credential. */
const PLACEHOLDER = '0'.repeat(64);

/** The variables that these commands fill at random, such as a key for cookies. Any value serves, so each gets a fixed one. */
export const randomVariablesIn = (commands: string[]): Record<string, string> =>
  Object.fromEntries(
    commands.flatMap((command) => [...command.matchAll(AT_RANDOM)].map(([, name]) => [name, PLACEHOLDER])),
  );
