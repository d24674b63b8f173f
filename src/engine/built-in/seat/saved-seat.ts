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
  /** Kept until the transcript holds it as the model reads it. */
  request?: Pick<TurnRequest, 'text' | 'images' | 'literal'>;
  /** How often another process has taken it up. */
  resumes: number;
}

/** What another process needs, beside the session store, to go on with a seat. */
export interface SavedSeat {
  readonly session: string;
  rest: AgentState;
  /** What the session had used before this seat resumed it. */
  readonly before?: Spending;
  /** What the user sent during a turn, and the model has yet to hear. */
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
  if (status === 'error') return { state: 'failed', why: oneLine(error ?? '', 300), failure };
  if (status === 'cancelled') return { ...IDLE, state: 'interrupted' };
  // An idle seat would be nudged straight past the limit.
  if (failure === 'limit')
    return { ...IDLE, state: 'interrupted', why: 'the turn reached a limit' };
  return IDLE;
}
