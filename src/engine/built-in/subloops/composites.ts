import type { ChildResult, ChildSpec } from './child';

export type RunChild = (spec: ChildSpec) => Promise<ChildResult>;

const succeeded = ({ status }: ChildResult): boolean => status === 'complete';

/** All at once, as far as the tree allows. Results are in the order of `specs`. */
export function parallel(run: RunChild, specs: readonly ChildSpec[]): Promise<ChildResult[]> {
  return Promise.all(specs.map(run));
}

/** In order, up to and including the first that fails. */
export function sequence(run: RunChild, specs: readonly ChildSpec[]): Promise<ChildResult[]> {
  return until((result) => !succeeded(result), run, specs);
}

/** In order, up to and including the first that succeeds. */
export function selector(run: RunChild, specs: readonly ChildSpec[]): Promise<ChildResult[]> {
  return until(succeeded, run, specs);
}

/** The first success, else the last failure. */
export async function retry(run: RunChild, spec: ChildSpec, attempts: number): Promise<object> {
  const results = await selector(run, Array<ChildSpec>(attempts).fill(spec));
  return { ...results.at(-1), attempts: results.length };
}

async function until(
  isLast: (result: ChildResult) => boolean,
  run: RunChild,
  specs: readonly ChildSpec[],
): Promise<ChildResult[]> {
  const results: ChildResult[] = [];
  for (const spec of specs) {
    const result = await run(spec);
    results.push(result);
    if (isLast(result) || result.status === 'cancelled') break;
  }
  return results;
}
