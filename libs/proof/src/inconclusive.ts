/** The claim could not be checked, through no fault of its maker. It costs no strike and is tried again. */
export class Inconclusive extends Error {
  override readonly name = 'Inconclusive';
}

/** A step needs a program that neither the pool nor the repository's setup provides. */
export class MissingTool extends Inconclusive {}

/** The claim is wrong before any step runs: an unknown commit, no change, a conflict, a setup that it broke. */
export class ClaimFailed extends Error {
  override readonly name = 'ClaimFailed';
}
