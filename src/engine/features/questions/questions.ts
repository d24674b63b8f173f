import { RunClaims } from '../../workflow/run-claims';
import type { Feature } from '../feature';
import { mention } from '../../workflow/mention';

/** The agent asks and goes on. It is reminded of what it has asked, so that it asks once. */
export const questions: Feature = {
  name: 'questions',
  progress: ['question.created', 'question.completed'],
  setup({ before }) {
    // What a run has asked is for no agent.
    before(['question.complete', 'question.delete'], ({ environment, order, resource }) => {
      const own = resource && new RunClaims(environment).asked(resource.ref);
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
