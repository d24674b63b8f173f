import type { Variables } from '../agents/shell-environment';
import type { Span } from '../forks/fork';
import type { Run, RunTerms } from '../runs/run';
import type { Undone } from '../runs/undo';
import type { JobVerdict } from '../runs/verdicts';
import type { SeatRequest } from '../seats/new-seat';
import type { Seat } from '../seats/seat-file';

/** What must reach the next engine, and may never be written down. */
export interface Secrets {
  /** By run: the environment of whoever started it. */
  readonly variables: Readonly<Record<string, Variables>>;
  /** By provider: the keys from the editor's secret storage. */
  readonly keys: Readonly<Record<string, string>>;
}

/** All that another process can ask of the engine's owner. It may be a newer or an older Vis. */
export interface Service {
  startSeat(request: SeatRequest): Promise<Seat>;
  stopSeat(id: string): Promise<void>;
  /** The conversation of a seat that ended unasked is to be offered no more. */
  dismissSeat(id: string): void;
  startRun(terms: RunTerms, variables: Variables): Promise<{ id: string; isNew: boolean }>;
  stopRun(id: string): void;
  judge(env: string, todo: string, verdict: JobVerdict): Promise<void>;
  /** What a fork would land as it is now, though its seat has not finished. */
  peek(fork: string): Promise<Span>;
  allowForRun(seat: string, command: string): void;
  undo(env: string, todo: string, variables: Variables): Promise<Undone>;
  openPullRequest(id: string, variables: Variables): Promise<NonNullable<Run['pullRequest']>>;
  /** A detached engine lets go, for a window. A window does not, and says `null`. */
  handOver(): Secrets | null;
  entrust(secrets: Secrets): void;
}

export type Answer<Method extends keyof Service> = Awaited<ReturnType<Service[Method]>>;

export type Ask = <Method extends keyof Service>(
  method: Method,
  ...args: Parameters<Service[Method]>
) => Promise<Answer<Method>>;
