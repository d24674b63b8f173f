import type { BundleContext } from '../../cli/other-bundles';
import { aligned } from '../../cli/output/columns';
import { printable } from '../../system/text';
import type { Runtime } from '../runtime';

/** What the built-in agent's commands share. */
export interface BuiltInCommandContext extends BundleContext {
  /** Opened by the first call. */
  readonly runtime: () => Runtime;
  /** Prints `value` under `--json`, and otherwise the text. */
  readonly print: (value: unknown, text: () => string) => void;
  /** Throws if an agent, and not the user, runs the command. */
  readonly userOnly: (what: string) => void;
}

/** Prints text that is not part of the result, and so must not reach a pipe. */
export function printToStderr(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function table(rows: readonly (readonly string[])[]): string {
  const columns = (rows[0] ?? []).map((_, at) => ({ texts: rows.map((row) => row[at] ?? '') }));
  return aligned(columns);
}
