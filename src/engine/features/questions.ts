import type { Feature } from './feature';
import { mention } from '../workflow/mention';

/** The agent asks and goes on. It is reminded of what it has asked, so that it asks once. */
export const questions: Feature = {
  name: 'questions',
  progress: ['question.created', 'question.completed'],
  briefs: ({ todo, controller: { environment } }) => [
    {
      heading: 'Questions that the user has yet to answer',
      lines: environment
        .open('question')
        .filter(({ data }) => todo === null || data.todo === todo)
        .map((question) => mention(environment, question)),
      more: 'vis question list',
    },
  ],
};
