import { connect, type Socket } from 'node:net';
import { type NextStep, partsOf, Refusal, SEE_STATUS } from '../system/errors';
import { sendHandshake, receive, send } from '../system/sockets';
import { timeSpan } from '../system/text';
import type { Service } from './service';

/** The process at the other end of a call. */
export interface Callee {
  readonly pid: number;
  readonly host: 'editor' | 'detached';
  readonly address: string;
}

export interface ServiceCall {
  readonly method: string;
  readonly args: unknown[];
  /** In epoch milliseconds. A holder that was stopped must not act on a call that was given up. */
  readonly expires?: number;
}

/** `taken` comes first, so that a caller knows whether it is safe to ask again, and repeats as a heartbeat. */
type Reply =
  | { readonly taken: true }
  | { readonly value: unknown }
  | { readonly refusal: string; readonly next?: readonly NextStep[] };

export interface CallLimits {
  readonly heartbeatMs: number;
  /** How long a holder may send nothing. */
  readonly silenceMs: number;
  /** How long an answer may take despite heartbeats. */
  readonly answerMs: number;
  /** The same for a call that runs the user's hooks or check, or uses the network. */
  readonly slowAnswerMs: number;
}

export const CALL_LIMITS: CallLimits = {
  heartbeatMs: 1000,
  silenceMs: 15_000,
  answerMs: 3 * 60_000,
  slowAnswerMs: 60 * 60_000,
};

const SLOW_METHODS: readonly string[] = ['judge', 'peek', 'publishBranch', 'syncBranch', 'undo'];

/** What the holder answers, or `undefined` if it did not take the call. Rejects with its refusal, or if it is stuck. */
export function callHolder(
  callee: Callee,
  method: keyof Service,
  args: unknown[],
  limits = CALL_LIMITS,
): Promise<{ value: unknown } | undefined> {
  const { heartbeatMs, silenceMs } = limits;
  const answerMs = SLOW_METHODS.includes(method) ? limits.slowAnswerMs : limits.answerMs;
  return new Promise((resolve, reject) => {
    let [taken, silent, waited] = [false, 0, 0];
    // Ticks are counted, so that time in which this process was itself asleep or busy is not.
    const watchdog = setInterval(() => {
      [silent, waited] = [silent + heartbeatMs, waited + heartbeatMs];
      if (silent <= silenceMs && waited <= answerMs) return;
      const limit = timeSpan(silent > silenceMs ? silenceMs : answerMs);
      const outcome = taken ? 'It may still do what was asked.' : 'Nothing was done.';
      reject(new Refusal(stuckMessage(callee, `has not answered for ${limit}. ${outcome}`)));
      socket.destroy();
    }, heartbeatMs);
    const socket = sendHandshake(connect(callee.address)).on('close', () => {
      clearInterval(watchdog);
      if (taken) reject(new Refusal('The engine ended before it answered.', SEE_STATUS));
      else resolve(undefined);
    });
    receive<Reply>(socket, (reply) => {
      if ('taken' in reply) return void ([taken, silent] = [true, 0]);
      if ('refusal' in reply) reject(new Refusal(reply.refusal, ...(reply.next ?? [])));
      else resolve(reply);
      socket.destroy();
    });
    send(socket, { method, args, expires: Date.now() + silenceMs / 2 } satisfies ServiceCall);
  });
}

/** Carries out one call, with heartbeats until it is answered. */
export async function answerCall(
  socket: Socket,
  service: Service,
  { method, args, expires = Infinity }: ServiceCall,
  { heartbeatMs }: CallLimits,
): Promise<void> {
  if (Date.now() > expires) return void socket.end();
  const beat = (): void => send(socket, { taken: true } satisfies Reply);
  beat();
  const heartbeat = setInterval(beat, heartbeatMs).unref();
  try {
    if (!Object.hasOwn(service, method))
      throw new Refusal('An older Vis drives this folder. Reload its window.');
    const work = service[method as keyof Service].bind(service) as (...args: unknown[]) => unknown;
    send(socket, { value: (await work(...args)) ?? null } satisfies Reply);
  } catch (error) {
    const { reason, next } = partsOf(error);
    send(socket, { refusal: reason, next } satisfies Reply);
  } finally {
    clearInterval(heartbeat);
    socket.end();
  }
}

/** A stuck holder may wake up at any time, so no other engine takes its lease until it has ended. */
export function stuckMessage(
  { pid, host }: Pick<Callee, 'pid'> & Partial<Callee>,
  problem: string,
): string {
  const isWindow = host === 'editor';
  const who = isWindow ? `process ${pid}, a VS Code window` : `process ${pid}`;
  const fix = isWindow ? 'Reload that window, or end the process' : 'End the process';
  const kill = process.platform === 'win32' ? `taskkill /f /pid ${pid}` : `kill -9 ${pid}`;
  return `The engine for this folder (${who}) ${problem} ${fix} (${kill}), and another takes over with no work lost.`;
}
