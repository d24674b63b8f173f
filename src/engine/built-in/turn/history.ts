import type { StoredTurn } from '../../agents/chat/chat-view';
import { oneLine } from '../../system/text';
import type { StepLine, Turns } from '../sessions/turns';
import type { ContextSection } from './context';

/** A session so far, as the next turn needs it. */
export interface History {
  /** Each earlier turn as its request, an index of its steps, and its answer. */
  readonly sections: ContextSection[];
  readonly lastStep: number;
  /** What the model must be told about events since its last reply. */
  readonly notes: string[];
}

const INDEXED_STEPS = 40;

const UNANSWERED: Partial<Record<StoredTurn['status'], string>> = {
  cancelled: 'was stopped by the user',
  interrupted: 'was interrupted, as Vis closed or crashed',
  error: 'ended in an error',
};

export function historyOf(turns: Turns, session: string): History {
  const all = turns.of(session).filter(({ status }) => status !== 'running');
  const modelTurns = all
    .filter(({ kind }) => kind === 'model')
    .map((turn) => ({ turn, lines: turns.stepLines(turn.id) }));
  const last = modelTurns.at(-1)?.turn;
  const ending = last && UNANSWERED[last.status];
  const undos = all.filter(
    ({ id, status, request }) =>
      id > (last?.id ?? 0) && status === 'complete' && /^\/undo\b/i.test(request),
  );
  return {
    sections: modelTurns.map(({ turn, lines }) => sectionOf(turn, lines, turns)),
    lastStep: modelTurns.findLast(({ lines }) => lines.length > 0)?.lines.at(-1)?.step ?? 0,
    notes: [
      ...(ending
        ? [`The last turn ${ending}. Its last step may be half done, so look first.`]
        : []),
      ...undos.map(({ answer }) => `The user undid your edits. ${answer}`),
    ],
  };
}

function sectionOf(turn: StoredTurn, lines: StepLine[], turns: Turns): ContextSection {
  const ending = UNANSWERED[turn.status];
  const answer = ending ? `(This turn ${ending}.)` : turn.answer;
  const index = (turn.status === 'complete' ? lines.slice(0, -1) : lines).flatMap(
    ({ step, summary, heard }, at) => [
      ...(at >= lines.length - INDEXED_STEPS ? [`step ${step}: ${summary}`] : []),
      ...(heard ? [heard] : []),
    ],
  );
  const text = index.length > 0 ? `\n\n[vis] The steps that followed:\n${index.join('\n')}` : '';
  // An image that the provider refused would fail every later turn too.
  const wasRefused = lines.length === 0 && !['interrupted', 'complete'].includes(turn.status);
  const images = turn.imageCount > 0 && !wasRefused ? turns.images(turn.id) : [];
  const span = lines.length > 0 ? `, steps ${lines[0]?.step}-${lines.at(-1)?.step}` : '';
  return {
    messages: [
      { role: 'user', text: turn.prompt + text, images },
      { role: 'assistant', text: answer },
    ],
    line: `[earlier turn${span}, folded] User: ${oneLine(turn.prompt, 200)} You: ${oneLine(answer, 200)}`,
  };
}
