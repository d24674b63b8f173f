import type { ShellVariables } from '../agents/launch/shell-environment';
import type { Span } from '../forks/fork';
import type {
  AllowedCommand,
  JobDecision,
  PullRequestResult,
  RunRequest,
  Undone,
} from '../runs/view';
import type { SeatRequest } from '../seats/new-seat';
import type { Seat } from '../seats/seat-file';

/** What must reach the next engine, and may never be written down. */
export interface Secrets {
  /** By run, or by watched branch: the environment of whoever asked for it. */
  readonly variables: Readonly<Record<string, ShellVariables>>;
  /** By provider: the keys from the editor's secret storage. */
  readonly keys: Readonly<Record<string, string>>;
}

/** All that another process can ask of the engine's owner. It may be a newer or an older Vis. */
export interface Service {
  startSeat(request: SeatRequest): Promise<Seat>;
  stopSeat(id: string): Promise<void>;
  /** The conversation of a seat that ended unasked is to be offered no more. */
  dismissSeat(id: string): void;
  startRun(request: RunRequest, variables: ShellVariables): Promise<{ id: string; isNew: boolean }>;
  stopRun(id: string): void;
  judge(env: string, todo: string, decision: JobDecision): Promise<void>;
  /** Gives the answer of this id to the question that a run asks. */
  answerRun(id: string, answer: string, value: string): Promise<void>;
  /** What a fork would land as it is now, though its seat has not finished. */
  peek(fork: string): Promise<Span>;
  allowForRun(seat: string, command: AllowedCommand): void;
  undo(env: string, todo: string, variables: ShellVariables): Promise<Undone>;
  /** These name a branch by one of its runs. `syncBranch` gives the run that it starts, if one is needed. */
  syncBranch(run: string, local: boolean, variables: ShellVariables): Promise<string | null>;
  publishBranch(
    run: string,
    withUnpushed: boolean,
    variables: ShellVariables,
  ): Promise<PullRequestResult>;
  watchBranch(run: string, isOn: boolean, variables: ShellVariables): void;
  /** Gives the run that it starts. With no `variables`, the engine's own apply. */
  followUp(
    env: string,
    todo: string,
    text: string,
    variables: ShellVariables | null,
  ): Promise<string>;
  discardBranch(run: string): Promise<string>;
  /** A detached engine lets go, for a window. A window does not, and says `null`. */
  handOver(): Secrets | null;
  entrust(secrets: Secrets): void;
}

export type CallService = <Method extends keyof Service>(
  method: Method,
  ...args: Parameters<Service[Method]>
) => Promise<Awaited<ReturnType<Service[Method]>>>;
