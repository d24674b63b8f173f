import type { Runtime } from '../runtime';
import { printable } from '../../system/text';
import { aligned } from '../../cli/output/columns';
import type { BundleContext } from '../../cli/other-bundles';

/** One run of a word of the built-in agent. */
export interface BuiltInCommandContext extends BundleContext {
  /** Opened by the first call. */
  readonly runtime: () => Runtime;
  /** Prints `value` under `--json`, and otherwise the text. */
  readonly print: (value: unknown, text: () => string) => void;
  /** Refuses to an agent what would change the user's sessions. */
  readonly userOnly: (what: string) => void;
}

/** For what is no part of the answer, and so must not reach a pipe. */
export function printToStderr(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Rows with their columns lined up. */
export function table(rows: readonly (readonly string[])[]): string {
  const columns = (rows[0] ?? []).map((_, at) => ({ texts: rows.map((row) => row[at] ?? '') }));
  return aligned(columns);
}
