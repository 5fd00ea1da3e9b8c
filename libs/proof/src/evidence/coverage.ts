import type { Shape, Spot } from '@countersign/repo/syntax/functions/spot';
import { type Covered, keyOfSpot } from '../report';
import { type Check, type Checks, isTest, type Suite } from './checks';

/** What the probes saw of the watched spots, in the runs that decided. */
export class Coverage {
  constructor(private readonly suites: Suite[]) {}

  /** The checks of each unit for which one of the spots ran. */
  running(path: string, spots: Spot[]): Checks {
    const checks = this.suites.flatMap((suite) => {
      const units = new Set(coveredIn(suite, path, spots).flatMap((covered) => [...covered.units]));
      const isIn = (check: Check): boolean => isTest(check) && units.has(check.claimed.result?.unit ?? check.unit);
      const named = suite.checks.filter(isIn);
      const isUnplaced = units.has('') || (units.size > 0 && !suite.checks.some(isTest));
      return isUnplaced ? suite.checks : named;
    });
    return new Set(checks);
  }

  /** Whether a run of any of the spots would have been seen. */
  watches(path: string, spots: Spot[]): boolean {
    const isWatched = (spot: Spot): boolean => this.suites.some((suite) => coveredIn(suite, path, [spot]).length > 0);
    return spots.length > 0 && spots.every(isWatched);
  }

  /** A shape is quoted to the maker, so none comes from a hidden step. */
  shapes(path: string, spots: Spot[]): Shape[] {
    return this.suites
      .filter(({ comparison }) => !comparison.step.hidden)
      .flatMap((suite) => coveredIn(suite, path, spots))
      .flatMap(({ shapes }) => shapes);
  }

  /** Empty for a line in no known function, and undefined for one that has no code. */
  functionAround(path: string, spot: Spot): string | undefined {
    const [covered] = this.suites.flatMap((suite) => coveredIn(suite, path, [spot]));
    return covered && (covered.within ?? '');
  }
}

const coveredIn = ({ run }: Suite, path: string, spots: Spot[]): Covered[] =>
  spots.flatMap((spot) => run.report.coverage.get(keyOfSpot(path, spot)) ?? []);
