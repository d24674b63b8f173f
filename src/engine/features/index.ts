import { attention } from './attention';
import { briefing } from './briefing';
import { comments } from './comments';
import { context } from './context';
import type { Feature } from './feature';
import { gate } from './gate';
import { inbox } from './inbox/inbox';
import { plans } from './plans/plans';
import { questions } from './questions';
import { reminders } from './reminders';
import { runs } from './runs';
import { standing } from './standing';
import { todos } from './todos/todos';
import { work } from './work/work';

/** In the order in which they are asked for a pending prompt, and in which the briefing lists them. */
export const FEATURES: readonly Feature[] = [
  standing,
  inbox,
  comments,
  plans,
  work,
  runs,
  todos,
  questions,
  gate,
  briefing,
  reminders,
  context,
  attention,
];
