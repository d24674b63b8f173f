import { join } from 'node:path';
import { type AgentState, IDLE } from '../../agents/chat/chat-agent';
import type { ChatPrompt } from '../../agents/chat/chat-view';
import type { Spending } from '../../spending/usage';
import { readJson, writeJson } from '../../system/files';
import { oneLine } from '../../system/text';
import type { TurnRequest, TurnResult } from '../turn/request';

export type TurnEnd = Pick<TurnResult, 'status' | 'error' | 'failure'> &
  Partial<Pick<TurnResult, 'answer'>>;

export interface OpenTurn {
  /** Its id in the session store, once it has begun. */
  id?: number;
  /** Kept until the session store has the prompt. */
  request?: Pick<TurnRequest, 'text' | 'images' | 'literal'>;
  /** How often another process has resumed it. */
  resumes: number;
}

/** What another process needs, besides the session store, to resume a seat. */
export interface SavedSeat {
  readonly session: string;
  rest: AgentState;
  /** What the session had used before this seat resumed it. */
  readonly before?: Spending;
  /** Messages from the user that the model has not received yet. */
  readonly queued: ChatPrompt[];
  turn?: OpenTurn;
}

const FILE = 'built-in.json';

export function readSavedSeat(folder: string): SavedSeat | undefined {
  return readJson<SavedSeat>(join(folder, FILE));
}

export function saveSeat(folder: string, seat: SavedSeat): void {
  writeJson(join(folder, FILE), seat, { durable: true });
}

export function statusAfter({ status, error, failure }: TurnEnd): AgentState {
  if (status === 'error') {
    // The built-in agent's only temporary errors are those of its providers.
    const kind = failure === 'passing' ? 'unavailable' : failure;
    return { state: 'failed', why: oneLine(error ?? '', 300), failure: kind };
  }
  if (status === 'cancelled') return { ...IDLE, state: 'interrupted' };
  // An idle seat would be nudged to continue past the limit.
  if (failure === 'limit')
    return { ...IDLE, state: 'interrupted', why: 'the turn reached a limit' };
  return IDLE;
}
