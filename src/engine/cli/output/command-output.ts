import type { Problem } from '../../record/resource';

/** What a command prints, as data and as text. Only the one that is asked for is worked out. */
export interface CommandOutput {
  readonly value: () => unknown;
  readonly text: () => string;
  /** The text for a terminal, with no escape code in it but its colours. */
  readonly forTerminal?: (terminal: { width: number; hasColours: boolean }) => string;
  /** What is wrong in the files that it read. */
  readonly problems?: readonly Problem[];
  /** What the caller should know besides. */
  readonly warning?: string;
}
