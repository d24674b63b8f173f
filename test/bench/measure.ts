import { execFileSync } from 'node:child_process';

/** One line of the benchmark's table. Each `*.bench.ts` file exports `run(): Promise<Row[]>`. */
export interface Row {
  what: string;
  measured: string;
  /** The goal, and whether this run met it. A row without one is there for comparison. */
  goal?: { text: string; met: boolean };
}

export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** How long `work` takes, in milliseconds. */
export async function time(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function medianTime(runs: number, work: () => unknown) {
  const times = [];
  for (let run = 0; run < runs; run++) times.push(await time(work));
  return median(times);
}

/** The median of each measure. They take turns, so that a busy machine slows all alike. */
export async function inTurns(rounds: number, ...measures: (() => Promise<number>)[]) {
  const found: number[][] = measures.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [at, measure] of measures.entries()) found[at].push(await measure());
  }
  return found.map(median);
}

export const ms = (value: number) => `${value.toFixed(value < 10 ? 1 : 0)} ms`;

/** What runs a whole process in `root`, with that for its home and none of the machine's variables. */
export function starter(root: string, program: string, args: string[]) {
  const env = { PATH: process.env.PATH, HOME: root, USERPROFILE: root };
  return () => execFileSync(program, args, { cwd: root, env, maxBuffer: 1 << 30, stdio: 'pipe' });
}
