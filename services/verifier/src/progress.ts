import type { RunProgress } from '@countersign/contracts/progress';

export interface ProgressDetail extends Pick<RunProgress, 'step' | 'version'> {
  /** Counts the results so far. It reads a file, so ask only when someone is to be told. */
  countTests?(): Promise<number>;
}

/** Hears what is being done, in a few words. */
export type Progress = (doing: string, detail?: ProgressDetail) => void;
