const KiB = 1024;
const MiB = 1024 * KiB;

/** Every size and count that Countersign refuses to go past. */
export const limits = {
  httpBodyBytes: 32 * MiB,
  natsMessageBytes: MiB,
  callsPerMessage: 500,
  nesting: 32,
  valuesPerCall: 500_000,
  eventBytes: 64 * KiB,
  nameLength: 100,
  titleLength: 500,
  textLength: 16 * KiB,
  criteria: 100,
  steps: 100,
  listItems: 1000,
  stepsBytes: 512 * KiB,
  replacedClaims: 20,
  precedentsBytes: 128 * KiB,
  flakyTestsBytes: 32 * KiB,
  evidenceItems: 50,
  evidenceBytes: 24 * MiB,
  tasksPerPlan: 2000,
  edgesPerPlan: 20_000,
  pageSize: 1000,
  waitSeconds: 3600,
  stepSeconds: 6 * 3600,
  stepLogBytes: 64 * KiB,
  queuedCommands: 20_000,
  callsPerActor: 5000,
  heldPerActorBytes: 64 * MiB,
  heldBytes: 128 * MiB,
} as const;
