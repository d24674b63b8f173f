import type { PendingPrompt, SeatView } from '../../agents/feature-hooks';
import { inbox as unprocessed } from '../../resources/comments/threads';
import { nextUnderAuto } from '../../workflow/auto-next';
import { mention } from '../../workflow/mention';
import {
  DELIVERED_TO,
  isDecision,
  noteDecided,
  unseenDecisions,
} from '../../workflow/delivery-marks';
import { RunClaims } from '../../workflow/run-claims';
import type { Feature } from '../feature';
import { noteFinishedPlans, passOnLastWords } from './last-words';

const NAMED = 10;
const AT_REST: readonly unknown[] = ['done', 'abandoned', 'paused'];

/** Delivered is not handled: what a seat was given stays pending until it answers or closes it. */
export const inbox: Feature = {
  name: 'inbox',
  progress: ['message.completed', 'message.replied', 'comment.completed'],
  observes: passOnLastWords,
  setup({ on }) {
    noteFinishedPlans({ on });
    on(['question.*', 'plan.*'], ({ environment, event, resource }) => {
      if (isDecision(environment.type(event.type), event)) noteDecided(environment, resource);
    });
  },
  pendingPrompt(seat) {
    const { environment } = seat.controller;
    const pending = unprocessed(environment).filter(({ type, ref }) => {
      const holder = environment.marks(type).get(ref, DELIVERED_TO);
      const orphaned = holder !== undefined && seat.todo === null && !seat.isLive(holder);
      return holder === seat.id || orphaned;
    });
    const [first] = pending;
    if (!first) return unseen(seat);
    const steps = pending.slice(0, NAMED).map((resource) => {
      const [type, n] = [resource.type, environment.handle(resource)];
      const close = environment.type(type).names.complete ?? 'complete';
      return `- \`vis ${type} show ${n}\`, then \`vis ${type} reply ${n} "…"\` or \`vis ${type} ${close} ${n}\``;
    });
    return {
      line: `${first.type} ${first.n} is unprocessed`,
      text: [
        `The user still waits for an answer to ${pending.length} of their items (\`vis inbox\`):`,
        ...steps,
      ].join('\n'),
    };
  },
};

function unseen({ id, todo, controller: { environment } }: SeatView): PendingPrompt | null {
  // A hand-over is the way to act on a verdict, and takes no turn more.
  if (todo === null && nextUnderAuto(environment, id)) return null;
  // A verdict leaves nothing to act on once a run has the plan, or nobody is to work on it.
  const all = unseenDecisions(environment, id)
    .filter((each) => !AT_REST.includes(each.data.status))
    .filter((each) => !new RunClaims(environment).hasPlan(each))
    .slice(0, NAMED);
  const steps = all.map(
    (each) =>
      `- ${mention(environment, each)} (\`vis ${each.type} show ${environment.handle(each)}\`)`,
  );
  const [first] = all;
  const text = [
    'The user has decided on these, and you have not acted on it. Read each, and go on:',
    ...steps,
  ].join('\n');
  return first ? { line: `${first.type} ${first.n} is unseen`, text } : null;
}
