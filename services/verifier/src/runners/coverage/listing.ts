/** What a file of coverage says of one source. A source may be listed more than once, as for each class in it. */
export interface Listing {
  /** The paths that it may have, as the tool spells them. */
  paths: string[];
  lines: { line: number; ran: boolean; within?: string }[];
}

/** Its message completes a sentence about the file, and quotes nothing from it. */
export class UnreadableCoverage extends Error {}
