import { oneLine } from '../../system/text';
import type { StepLine, StoredTurn, Turns } from '../sessions/turns';
import type { Passage } from './context';

/** A session so far, as the next turn needs it. */
export interface History {
  /** Each earlier turn as its request, an index of its steps, and its answer. */
  readonly passages: Passage[];
  readonly lastStep: number;
  /** What has happened since the model last spoke that it would not guess. */
  readonly news: string[];
}

const INDEXED_STEPS = 40;

const UNANSWERED: Partial<Record<StoredTurn['status'], string>> = {
  cancelled: 'was stopped by the user',
  interrupted: 'was interrupted, as Vis closed or crashed',
  error: 'ended in an error',
};

export function historyOf(turns: Turns, session: string): History {
  const all = turns.of(session).filter(({ status }) => status !== 'running');
  const spoken = all
    .filter(({ kind }) => kind === 'model')
    .map((turn) => ({ turn, lines: turns.stepLines(turn.id) }));
  const last = spoken.at(-1)?.turn;
  const fate = last && UNANSWERED[last.status];
  const undos = all.filter(
    ({ id, status, request }) =>
      id > (last?.id ?? 0) && status === 'complete' && /^\/undo\b/i.test(request),
  );
  return {
    passages: spoken.map(({ turn, lines }) => passageOf(turn, lines, turns)),
    lastStep: spoken.findLast(({ lines }) => lines.length > 0)?.lines.at(-1)?.step ?? 0,
    news: [
      ...(fate ? [`The last turn ${fate}. Its last step may be half done, so look first.`] : []),
      ...undos.map(({ answer }) => `The user undid your edits. ${answer}`),
    ],
  };
}

function passageOf(turn: StoredTurn, lines: StepLine[], turns: Turns): Passage {
  const fate = UNANSWERED[turn.status];
  const answer = fate ? `(This turn ${fate}.)` : turn.answer;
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
