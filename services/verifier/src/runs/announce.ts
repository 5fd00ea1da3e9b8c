import type { RunRequest } from '@countersign/proof/runs';
import type { Progress, ProgressDetail } from '../progress';

export interface Announcer {
  settingUp(): void;
  running(countTests?: ProgressDetail['countTests']): void;
}

/** Words the stages of one run. Makers read them, and which runs a hidden step needs would tell how it fared. */
export function announcerOf({ step, version, attempt, patch }: RunRequest, onProgress: Progress): Announcer {
  if (step.hidden) {
    const onlyItsName = (): void => onProgress(`running ${step.name}`, { step: step.name });
    return { settingUp: onlyItsName, running: onlyItsName };
  }
  const detail = { step: step.name, version: patch ? 'the claim with a function broken' : version?.title };
  const doing = `running ${step.name}${attempt ? ' again' : ''}${detail.version ? ` on ${detail.version}` : ''}`;
  return {
    settingUp: () => onProgress(`setting up ${version?.title}`, { version: version?.title }),
    running: (countTests) => onProgress(doing, { ...detail, countTests }),
  };
}
