import { wordsOf } from '../resources/comments/threads';
import type { Feature } from './feature';

/** Says the standing reminders, by default each time that the agent has gone idle. */
export const reminders: Feature = {
  name: 'reminders',
  triggered: {
    trigger: { on: 'idle' },
    say({ controller: { environment } }) {
      const lines = environment
        .open('reminder')
        .map(({ ref }) => `- ${wordsOf(environment.read(ref))}`);
      return lines.length > 0 ? ['Standing reminders:', ...lines].join('\n') : null;
    },
  },
};
