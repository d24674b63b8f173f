import { test } from 'vitest';

/** Every wait in a step has a shorter limit of its own. */
const TIMEOUT_MS = 900_000;

export interface Scenario {
  step(name: string, run: () => unknown): void;
}

/**
 * Declares one test whose steps build on each other. They run in the order in which they are
 * added, and a failure names its step.
 */
export function scenario(title: string): Scenario {
  const steps: Parameters<Scenario['step']>[] = [];
  test(title, { timeout: TIMEOUT_MS }, async () => {
    for (const [name, run] of steps) {
      try {
        await run();
      } catch (error) {
        if (error instanceof Error) {
          error.stack = `In the step "${name}": ${error.stack}`;
          error.message = `In the step "${name}": ${error.message}`;
        }
        throw error;
      }
    }
  });
  return { step: (name, run) => void steps.push([name, run]) };
}
