import { latency, lifecycle, type Load, throughput } from './load';
import { checksReceived, startCheckServer } from './node-server';
import { type Scope, scoped } from './scope';
import { postgresSettings, type System } from './system';
import { memoryMegabytes } from './usage';

const LATENCY_SECONDS = 1.5;

export type Round = Awaited<ReturnType<typeof runRound>>;

/** Starts a system on an empty database, measures it, checks its work and stops it. So no two ever run at once. */
export const runRound = (start: (scope: Scope) => Promise<System>, load: Load) =>
  scoped(async (scope) => {
    const checks = await startCheckServer(scope);
    const system = await start(scope);
    const run = () => lifecycle(system, `${checks.url}/health`);

    const loaded = await throughput(run, { ...system.processes, client: process.pid, check: checks.pid }, load);
    const memory = memoryMegabytes(system.processes);
    const catchUp = await system.catchUp();
    const alone = await latency(run, LATENCY_SECONDS);

    const lifecycles = loaded.lifecycles + alone.lifecycles;
    await system.checkCounts(lifecycles);
    const received = await checksReceived(checks);
    if (received < lifecycles) throw new Error(`${lifecycles} claims were verified on only ${received} checks.`);
    return {
      per_second: loaded.perSecond,
      claim_to_verdict_p50_ms: alone.p50,
      cpu_microseconds: loaded.cpuMicroseconds,
      memory_mb: memory,
      catch_up_seconds: catchUp,
      postgres: await postgresSettings(system.sql),
    };
  });
