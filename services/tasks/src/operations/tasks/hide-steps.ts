import type { Step } from '@countersign/contracts/step';
import type { NewStep } from '@countersign/domain/steps';
import { refuseSecrets } from '../../log/clean';
import { type Artifact, hiddenArtifactOf } from '../../store/artifacts';

/** Makes steps fit for the record: none holds a secret, and a hidden one's content is added to `apart` instead. */
export function hideSteps(
  steps: Step[],
  pointer: string,
  apart: Artifact[],
  salts: (string | undefined)[] = [],
): NewStep[] {
  return steps.map((step, index) => {
    refuseSecrets(step, `${pointer}/${index}`, 'Have the pool lend it as a variable, and name that in `env`.');
    if (!step.hidden) return step;
    const artifact = hiddenArtifactOf(step, salts[index]);
    apart.push(artifact);
    const { name, soft, provenance, proves } = step;
    return { name, hidden: true, soft, provenance, proves, digest: artifact.digest, bytes: artifact.content.length };
  });
}
