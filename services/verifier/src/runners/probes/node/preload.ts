import { isMainThread } from 'node:worker_threads';
import { PROBES } from '../layout';
import { harmlessly } from '../run';
import { watchCoverage } from './coverage/start';
import { watchJest } from './jest';
import { watchMocha } from './mocha';
import { watchNodeTest } from './node-test';
import { watchPlaywright } from './playwright';
import { watchReads } from './reads';
import { watchScript } from './script';
import { spareTools } from './sparing';
import { watchTape } from './tape';
import { keepTasksGoing } from './task-runners';
import { watchVitest } from './vitest';

/** The shim steps off PATH to start Node. It is needed again by a script that sets NODE_OPTIONS anew. */
function restoreShim(): void {
  const folder = `${PROBES}/bin/node`;
  const { PATH } = process.env;
  if (PATH && !PATH.includes(folder)) process.env.PATH = `${folder}:${PATH}`;
}

// This file runs first in every Node process and thread that a step starts.
const inEveryThread = [watchReads, watchCoverage, watchJest];
const runners = [watchNodeTest, watchVitest, watchMocha, watchTape, watchPlaywright];
const inMainThread = [restoreShim, spareTools, keepTasksGoing, ...runners, watchScript];
for (const watch of [...inEveryThread, ...(isMainThread ? inMainThread : [])]) harmlessly(watch);
