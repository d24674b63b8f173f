import type { Feature } from '../feature';
import { mention } from '../../workflow/mention';

/** The mark on a question that Vis itself asked, whose answer is for no agent. */
export const ASKED_BY_VIS = 'asked-by-vis';

/** The agent asks and goes on. It is reminded of what it has asked, so that it asks once. */
export const questions: Feature = {
  name: 'questions',
  progress: ['question.created', 'question.completed'],
  setup({ before }) {
    before('question.complete', ({ environment, order, resource }) => {
      const own = resource && environment.marks('question').get(resource.ref, ASKED_BY_VIS);
      return own ? { ...order, note: { ...order.note, quiet: true } } : order;
    });
  },
  briefs: ({ controller: { environment } }) => [
    {
      heading: 'Questions that the user has yet to answer',
      lines: environment.open('question').map((question) => mention(environment, question)),
      more: 'vis question list',
    },
  ],
};
