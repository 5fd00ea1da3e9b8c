import type { Client } from '@countersign/client/client';
import type { Input } from '@countersign/contracts/operations';
import type { Problem } from '@countersign/contracts/problem';

export const CONTRACT = { title: 'Fix the total', acceptance_criteria: ['Counts multiply'] };

export const createTask = (assigner: Client, terms: Partial<Input<'create_task'>> = {}) =>
  assigner.call('create_task', { ...CONTRACT, ...terms });

/** The code of a call's refusal, or "ok". */
export const codeOf = (call: Promise<unknown>) =>
  call.then(
    () => 'ok',
    (problem: Problem) => problem.code ?? Promise.reject(problem),
  );

/** Shaped like a GitHub token, and built here so that no file holds it. */
export const SECRET = ['ghp', 'k3Jd9Xq2Lm8Vb5Nc7Zr4Tw6Yh1Gf0Ps9Ae2U'].join('_');
