import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import type { Receipt } from '@countersign/contracts/work-gate/receipt';
import { readSettings } from '@countersign/runtime/settings';
import { ciRunId } from '@countersign/work-gate/checks/grade';
import type { CiRun } from '@countersign/work-gate/facts';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Replica } from '../../log/replica';
import { lookUpRun } from './github-actions';

/** Each lookup spends some of the operator's rate limit. */
const RUNS_PER_REVIEW = 10;

@Injectable()
export class CiRuns {
  private readonly env = readSettings({
    COUNTERSIGN_GITHUB_API_URL: z.url({ protocol: /^https?$/ }).default('https://api.github.com'),
    COUNTERSIGN_GITHUB_HOST: z.string().default('github.com'),
    COUNTERSIGN_GITHUB_TOKEN: z.string().optional(),
  });

  constructor(private readonly replica: Replica) {}

  /** Looks the receipts' runs up in the repository that an admin registered for the task. */
  async of({ repository }: Task, receipts: Receipt[] = []): Promise<Map<string, CiRun>> {
    const gitUrl = repository && this.replica.installation.repositories.get(repository.name)?.url;
    if (!gitUrl) return new Map();
    const ids = [...new Set(receipts.flatMap((receipt) => ciRunId(receipt) ?? []))];
    if (ids.length > RUNS_PER_REVIEW) {
      throw new Problem(
        'E_TOO_LARGE',
        `A review looks up at most ${RUNS_PER_REVIEW} CI runs. Give only the latest of each check.`,
      );
    }
    const {
      COUNTERSIGN_GITHUB_API_URL: apiUrl,
      COUNTERSIGN_GITHUB_HOST: host,
      COUNTERSIGN_GITHUB_TOKEN: token,
    } = this.env;
    const runs = ids.map(async (id) => [id, await lookUpRun({ apiUrl, host, token }, gitUrl, id)] as const);
    return new Map(await Promise.all(runs));
  }
}
