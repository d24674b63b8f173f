import type { Runtime } from '../../loop/runtime';
import { printable } from '../../system/text';
import type { BundleContext } from '../other-bundles';

/** One run of a word of the built-in agent. */
export interface Context extends BundleContext {
  /** Opened by the first call. */
  readonly runtime: () => Runtime;
  /** Prints `value` under `--json`, and otherwise the text. */
  readonly print: (value: unknown, text: () => string) => void;
  /** Refuses to an agent what would change the user's sessions. */
  readonly userOnly: (what: string) => void;
}

/** For what is no part of the answer, and so must not reach a pipe. */
export function aside(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Rows with their columns lined up. */
export function table(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows)
    row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, cell.length)));
  const line = (row: readonly string[]): string =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd();
  return rows.map(line).join('\n');
}
