import { DELIVERED_TO } from '../../agents/seat-view';
import { inbox as unprocessed } from '../../resources/threads';
import type { Feature } from '../feature';

const NAMED = 10;

/** Delivered is not handled: what a seat was given is owed until it answers or closes it. */
export const inbox: Feature = {
  name: 'inbox',
  progress: ['message.completed', 'message.replied', 'comment.completed'],
  owes(seat) {
    const { environment } = seat.controller;
    const owed = unprocessed(environment).filter(({ type, ref }) => {
      const holder = environment.marks(type).get(ref, DELIVERED_TO);
      const orphaned = holder !== undefined && seat.todo === null && !seat.isLive(holder);
      return holder === seat.id || orphaned;
    });
    const [first] = owed;
    if (!first) return null;
    const steps = owed.slice(0, NAMED).map((resource) => {
      const [type, n] = [resource.type, environment.handle(resource)];
      const close = environment.type(type).names.complete ?? 'complete';
      return `- \`vis ${type} show ${n}\`, then \`vis ${type} reply ${n} "…"\` or \`vis ${type} ${close} ${n}\``;
    });
    return {
      line: `${first.type} ${first.n} is unprocessed`,
      text: [
        `The user still waits for an answer to ${owed.length} of their items (\`vis inbox\`):`,
        ...steps,
      ].join('\n'),
    };
  },
};
